// The code under simulation, in one module, so that a copy can be built with a bug planted in it.
export { TercetError } from "../../../core/common/errors.ts";
export { StorageAuthority } from "../../../core/jobs/authority/storage-authority.ts";
export { runLauncher } from "../../../core/jobs/launcher/run-launcher.ts";
export { remoteAuthority } from "../../../core/jobs/protocol/remote-authority.ts";
export { serveAuthority } from "../../../core/jobs/protocol/serve-authority.ts";
