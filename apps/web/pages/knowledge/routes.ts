export const KNOWLEDGE = "/v1/knowledge";

export function documentRoute(docId: string): string {
  return `${KNOWLEDGE}/documents/${encodeURIComponent(docId)}`;
}
