// Loaded into the app under test, which then prints what it has used so far on SIGUSR2.
process.on("SIGUSR2", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usage = {
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    mib: process.memoryUsage.rss() / 2 ** 20,
    peakMib: maxRSS / 2 ** 10,
  };
  console.log(`usage ${JSON.stringify(usage)}`);
});
