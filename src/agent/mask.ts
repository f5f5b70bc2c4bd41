// A person approves the masked text, so a mask should not cover anything that a shell would run. No pattern
// matches across a quote, `;`, `&`, `|`, `$(…)` or a backtick, and only a quoted value matches across a space.

const WORD = String.raw`[^\s'"\x60$;&|<>()\\]+`;
const VALUE = String.raw`(?<=')(?! )[^'"\n\x60$;&|<>]+(?=')|(?<=")(?! )[^'"\n\x60$;&|<>]+(?=")|${WORD}`;
const SECRET_NAME = `(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?|(?:api|access|private|secret|license|kotharo)[_-]?key(?:_base)?|_auth)`;

/** Each pattern's first group is kept, and the rest of its match is the secret. */
const SECRETS = [
  String.raw`(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----\s{0,4})(?:[A-Z\d+/=]{16,}(?:\r?\n|\\n)?)+(?:[A-Z\d+/]{1,15}={0,2}(?=\s{0,4}-----END))?`,
  // The password in a URL.
  String.raw`(://[^\s/:@'"]{0,200}:)(?!\$)(?:[^\s/'"\x60$;&|<>()]|\$(?![({])){1,500}(?=@)`,
  // NAME=value, --name=value, ?name=value and "name": "value".
  `(${SECRET_NAME}(?:=|["']?: {0,3})["']?)(?:${VALUE})`,
  String.raw`((?<![\w-])-(?:-?[\w-]{0,40}?)${SECRET_NAME} {1,3}["']?)(?!-)(?:${VALUE})`,
  `(authorization: {0,3}(?:bearer|basic|token) {1,3})${WORD}`,
  String.raw`(\b(?:password|identified by) {1,3}')(?:${VALUE})`,
  String.raw`(\bcurl\b[^\n;&|]{0,300}? (?:-u|--user)[ =]?["']?[\w.@-]{0,100}:)${WORD}`,
  String.raw`(\b(?:mysql|mariadb)[a-z]{0,10} (?:[^\n;&|]{0,300}? )?-p["']?)(?!\d+\b)(?:${VALUE})`,
].map((pattern) => new RegExp(pattern, "gi"));

/** Tokens that their prefix gives away: GitHub, GitLab, npm, Slack, Stripe, model providers, Linear, AWS and JWTs. */
const TOKENS =
  /(?<![\w-])(?:(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|lin_api_|kth_)[\w-]{16,}|npm_[A-Za-z\d]{36}|A[KS]IA[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w.-]{8,})/g;

const HIDDEN = /^\[hidden\b/;

/** Replaces passwords and tokens. It knows their usual shapes, so it can miss one. */
export function maskSecrets(text: string, placeholder: (secret: string) => string = () => "[hidden]"): string {
  const hide = (match: string, kept: string): string => {
    const secret = match.slice(kept.length);
    return HIDDEN.test(secret) ? match : kept + placeholder(secret);
  };
  const masked = SECRETS.reduce((rest, pattern) => rest.replace(pattern, hide), text);
  return masked.replace(TOKENS, (token) => placeholder(token));
}
