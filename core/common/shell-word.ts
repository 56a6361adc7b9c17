/** A path as one word of a POSIX shell, for a command that a message tells the user to run. */
export function shellWord(path: string): string {
  const operand = path.startsWith("-") ? `./${path}` : path;
  return /^[\w./+-]+$/.test(operand) ? operand : `'${operand.replaceAll("'", `'\\''`)}'`;
}
