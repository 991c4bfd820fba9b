/** A form's text fields, by name. */
export function textsOf<Name extends string>(fields: FormData, ...names: Name[]): Record<Name, string> {
  const entries = names.map((name) => [name, (fields.get(name) as string | null) ?? ""]);
  return Object.fromEntries(entries) as Record<Name, string>;
}
