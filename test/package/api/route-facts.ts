// The HTTP API as one fact a line, from its OpenAPI document: routes, parameters, statuses and fields.

export function routeFacts({ paths, components }) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  return [
    ...operations.flatMap(([route, operation]) => describeOperation(route, operation)),
    ...Object.entries(components.schemas).flatMap(([name, schema]) => describeSchema(name, schema)),
  ];
}

function describeOperation(route, { operationId, security, parameters, requestBody, responses }) {
  const scopes = security[0]?.apiKey ?? ["no key"];
  return [
    `${route}: ${operationId}`,
    ...scopes.map((scope) => `${route} needs: ${scope}`),
    ...parameters
      .filter(({ name }) => name)
      .flatMap(({ name, required, schema, in: place }) =>
        describeSchema(`${route} ${place} ${name}${required ? "" : "?"}`, schema),
      ),
    ...describeContent(`${route} body`, requestBody),
    ...Object.entries(responses)
      .filter(([status]) => Number(status) < 400)
      .flatMap(([status, reply]) => [`${route}: ${status}`, ...describeContent(`${route} ${status}`, reply)]),
  ];
}

function describeContent(path, { content = {} } = {}) {
  return Object.entries(content).flatMap(([type, { schema = {} }]) => [
    `${path}: ${type}`,
    ...describeSchema(path, schema),
  ]);
}

function describeSchema(path, schema) {
  const { $ref, type, properties = {}, required = [], items, additionalProperties } = schema;
  const words = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  const traits = $ref
    ? [$ref.split("/").at(-1)]
    : (words?.map((word) => JSON.stringify(word)) ?? [type ?? []].flat());
  const parts = [
    ...[schema.anyOf, schema.oneOf, schema.allOf].flatMap((list = []) => list.map((part) => [path, part])),
    ...Object.entries(properties).map(([name, part]) => [
      `${path}.${name}${required.includes(name) ? "" : "?"}`,
      part,
    ]),
    [`${path}[]`, items],
    [`${path}[key]`, additionalProperties],
  ];
  return [
    ...traits.filter((trait) => trait !== "object" && trait !== "array").map((trait) => `${path}: ${trait}`),
    ...parts
      .filter(([, part]) => typeof part === "object")
      .flatMap(([name, part]) => describeSchema(name, part)),
  ];
}
