import type { Manifest, ManifestFile } from "../../schemas/events/manifest.ts";

/** The two files of the Spiking Heidelberg Digits as their publisher serves them, unpacked. */
export const SHD_SNAPSHOT: readonly ManifestFile[] = [
  {
    path: "shd_train.h5",
    bytes: 268_826_085,
    sha256: "2bddb4bd46732f09982b7d1631b7c29c19853c73d3d240e3eb32bba909bdd6c1",
  },
  {
    path: "shd_test.h5",
    bytes: 78_719_235,
    sha256: "47d8621a092cb483bea9448a93c0a3375a6726d370045090c2f7a77f70f95df3",
  },
];

export function isShdSnapshot({ files }: Manifest): boolean {
  return SHD_SNAPSHOT.every(({ sha256 }) => files.some((file) => file.sha256 === sha256));
}
