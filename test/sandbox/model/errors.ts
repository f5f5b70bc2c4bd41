/** A refusal, as GitHub words it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: unknown[],
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function found<T>(value: T | undefined | null, message = "Not Found", status = 404): T {
  if (value === undefined || value === null) throw new ApiError(status, message);
  return value;
}

export function invalid(resource: string, field: string, code = "invalid"): ApiError {
  return new ApiError(422, "Validation Failed", [{ resource, field, code }]);
}

export function refused(resource: string, message: string): ApiError {
  return new ApiError(422, "Validation Failed", [{ resource, code: "custom", message }]);
}
