import { z } from "zod";
import { Person } from "../../core/approval/person.ts";
import type { Request } from "../../core/request.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import { WantedGrant } from "../shared/grants/lifecycle.ts";

export const GRANT_REQUEST_DAYS = 7;

/** Grants that one yes makes together. They never change: other terms are another request. */
const GrantFacts = z.object({
  wanted: z.array(WantedGrant).min(1),
  requester: Person,
  /** An agent's own words. */
  why: z.string().optional(),
  /** The app made it, as the notice that a grant is about to expire. */
  isNotice: z.boolean().optional(),
});
export type GrantFacts = z.infer<typeof GrantFacts>;

export type GrantRequest = Request<GrantFacts>;

export const grantRequests: GateRequests<GrantRequest> = gateRequests("grant", z.object({ facts: GrantFacts }));
