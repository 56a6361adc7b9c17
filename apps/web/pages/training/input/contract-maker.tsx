import type { VNode } from "preact";
import { DATASETS } from "../../../../../core/events/datasets.ts";
import type { DatasetName } from "../../../../../schemas/events/manifest.ts";
import { SelectField, TypedField } from "../fields.tsx";
import type { ChoiceErrors, Choices } from "./choices.ts";

const POLARITIES = [
  ["separate", "Separate"],
  ["merge", "Merged"],
] as const;

interface ContractMakerProps {
  dataset: DatasetName;
  choices: Choices;
  errors: ChoiceErrors;
  onChange(choices: Choices): void;
}

export function ContractMaker({ dataset, choices, errors, onChange }: ContractMakerProps): VNode {
  const bind = (
    name: Exclude<keyof Choices, "polarity">,
  ): { value: string; onChange(text: string): void } => ({
    value: choices[name],
    onChange: (text) => onChange({ ...choices, [name]: text }),
  });
  return (
    <div class="fields maker">
      <TypedField label="Steps" blank="To fit" error={errors.timesteps} {...bind("timesteps")} />
      <TypedField label="Step length, ms" blank="To fit" error={errors.dt_ms} {...bind("dt_ms")} />
      <SelectField
        label="Polarities"
        value={dataset === "shd" ? "merge" : choices.polarity}
        options={dataset === "shd" ? POLARITIES.slice(1) : POLARITIES}
        onChange={(polarity) => onChange({ ...choices, polarity })}
      />
      <TypedField
        label="Validation, %"
        hint={`By whole ${DATASETS[dataset].group}s`}
        error={errors.percent}
        {...bind("percent")}
      />
      <TypedField label="Split seed" error={errors.seed} {...bind("seed")} />
      <TypedField label="Dataset version" blank="Optional" inputMode="text" {...bind("version")} />
    </div>
  );
}
