// PLACEHOLDER
import type { Services } from "../service/services.ts";

export function startSweeps(_services: Services): () => void {
  return () => {};
}
