import { createHash, timingSafeEqual } from "node:crypto";

/** Takes the same time however much of a guess is right. */
export function isSecret(guess: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return guess !== undefined && timingSafeEqual(digest(guess), digest(secret));
}
