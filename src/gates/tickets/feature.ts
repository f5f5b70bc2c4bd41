import type { Feature } from "../../engine/feature.ts";
import { repoJob } from "../../engine/jobs/run.ts";
import { ticketEvents } from "./events.ts";
import { ticketGate } from "./gate.ts";
import { TICKET } from "./inputs.ts";
import { runTicket } from "./reconcile.ts";

export const ticketsFeature: Feature = { gate: ticketGate, events: ticketEvents, jobs: [repoJob(TICKET, runTicket)] };
