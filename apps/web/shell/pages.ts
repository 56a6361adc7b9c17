import type { ComponentType } from "preact";

export interface PageEntry {
  /** The first segment of its routes. */
  readonly name: string;
  readonly label: string;
  /** What the page does with `tercet serve`, if it needs one. */
  readonly needsServer?: string;
  load(): Promise<ComponentType>;
}

/** In the order of the navigation. The first is the home page. */
export const PAGES: readonly [PageEntry, ...PageEntry[]] = [
  { name: "score", label: "Score", load: async () => (await import("../pages/score/page.tsx")).ScorePage },
  {
    name: "register",
    label: "Register",
    load: async () => (await import("../pages/register/page.tsx")).RegisterPage,
  },
  {
    name: "training",
    label: "Training",
    needsServer: "trains networks and keeps their runs",
    load: async () => (await import("../pages/training/page.tsx")).TrainingPage,
  },
  {
    name: "knowledge",
    label: "Knowledge",
    needsServer: "keeps and searches your documents",
    load: async () => (await import("../pages/knowledge/page.tsx")).KnowledgePage,
  },
];
