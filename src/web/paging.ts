import type { Visit } from "./context.ts";
import type { Paging } from "./pages/controls.tsx";

export const PAGE_SIZE = 50;

/** The part of a list that `?page=` names. */
export function pageOf<T>(c: Visit, all: T[]): { page: number; rows: T[]; paging: Paging } {
  const page = wholeNumber(c, "page") ?? 1;
  const first = page > 1 ? withQuery(c, "page") : undefined;
  const next = all.length > page * PAGE_SIZE ? withQuery(c, "page", page + 1) : undefined;
  return { page, rows: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), paging: { first, next } };
}

export function wholeNumber(c: Visit, name: string): number | undefined {
  const text = c.req.query(name) ?? "";
  return /^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined;
}

/** This page's address with one parameter set or, without a value, left out. */
export function withQuery(c: Visit, name: string, value?: number): string {
  const url = new URL(c.req.url);
  if (value === undefined) url.searchParams.delete(name);
  else url.searchParams.set(name, String(value));
  return url.pathname + url.search;
}
