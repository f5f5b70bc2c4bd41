/** Gives `otherwise` if `work` fails, or is still going after `ms`: a database can fall silent without an error. */
export function inTime<T>(ms: number, work: Promise<T>, otherwise: T): Promise<T> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, otherwise);
    work.then(resolve, () => resolve(otherwise)).finally(() => clearTimeout(timer));
  });
}
