// Loaded into the programs that tests start. They end too soon to gain from V8's optimizing compilers.
const { setFlagsFromString } = require("node:v8");

setFlagsFromString("--no-opt");
setFlagsFromString("--liftoff-only");
