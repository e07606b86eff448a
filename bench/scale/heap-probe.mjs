// Loaded into a server. On a signal it collects garbage and says what is still held, which resident size blurs.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
let asked = 0;

process.on('SIGUSR2', () => {
  collect();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`held ${++asked}: ${heapUsed + external} bytes`);
});
