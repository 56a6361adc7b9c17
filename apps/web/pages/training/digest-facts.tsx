import type { ContractDigests } from "../../../../schemas/events/contract.ts";
import type { Fact } from "../../ui/facts.tsx";

export function digestFacts(digests: ContractDigests | null | undefined): Fact[] {
  return [
    ["Manifest digest", digests && <code>{digests.manifest}</code>],
    ["Split digest", digests && <code>{digests.split}</code>],
    ["Encoder digest", digests && <code>{digests.encoder}</code>],
  ];
}
