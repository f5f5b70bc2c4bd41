// Loaded into each test worker, and into the programs that tests start.
const { Socket } = require("node:net");

const GUARDED = Symbol.for("loopback-only");
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

if (!Socket.prototype[GUARDED]) {
  const { connect } = Socket.prototype;
  Socket.prototype[GUARDED] = true;
  Socket.prototype.connect = function (...args) {
    const [first, second] = args.flat();
    const host = typeof first === "object" ? first.host : second;
    if (typeof host === "string" && !LOOPBACK.includes(host)) throw new Error(`Tests may not connect to ${host}`);
    return connect.apply(this, args);
  };
}
