// Every command with its arguments, flags, choices and variables, as one fact a line.
import { join } from "node:path";

export async function commandFacts(root) {
  const { createProgram } = await import(join(root, "dist/apps/cli/program.js"));
  return describe(await createProgram(undefined), "tercet");
}

function describe(command, path) {
  return [
    `${path}: command`,
    ...command.aliases().map((alias) => `${path}: alias ${alias}`),
    ...command.registeredArguments.flatMap((argument, index) =>
      withChoices(`${path} argument ${index + 1}`, argument, [
        argument.required ? "required" : "optional",
        argument.variadic && "repeated",
      ]),
    ),
    ...command.options.flatMap((option) =>
      withChoices(`${path} ${option.long}`, option, [
        option.required || option.optional ? "value" : "switch",
        option.mandatory && "required",
        option.short,
        option.envVar && `$${option.envVar}`,
      ]),
    ),
    ...command.commands.flatMap((child) => describe(child, `${path} ${child.name()}`)),
  ];
}

function withChoices(path, { argChoices = [] }, traits) {
  return [...traits.filter(Boolean), ...argChoices.map((choice) => `"${choice}"`)].map(
    (trait) => `${path}: ${trait}`,
  );
}
