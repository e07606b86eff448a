import { once } from 'node:events';
import { createServer } from 'node:net';
import { type Settings, StartupError } from '../settings';

/** Tried before anything is made, so that a taken port leaves nothing behind. */
export async function checkPort({ env: { HOST, PORT } }: Settings): Promise<void> {
  const probe = createServer();
  await once(probe.listen(PORT, HOST), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const { code } = cause;
    throw new StartupError(
      code === 'EADDRINUSE'
        ? `Port ${PORT} is taken on ${HOST}. Stop what is using it, or set PORT to another.`
        : `Cannot listen on ${HOST}:${PORT} (${code}). Check HOST and PORT.`,
      { cause },
    );
  });
  await once(probe.close(), 'close');
}
