// Connections that lose, repeat, cut and reorder frames, and that deliver whole requests again, late.
import { NEVER } from "./world.ts";

const IDLE_MS = 12_000;

/** @param findServer Gives the process that listens, if one does, with its `accept`. */
export function createNetwork(world, findServer, faultRate) {
  const { random } = world;

  function connect(client, onClientFrame) {
    const server = findServer();
    if (server.process.died.aborted) throw new Error("Connection refused.");
    const ends = [client, server.process].map((process) => ({
      process,
      inbox: [],
      closed: new AbortController(),
      wake() {},
    }));
    const hangUp = (end) => {
      end.closed.abort();
      end.wake();
    };
    const sever = () => ends.forEach(hangUp);
    world.after(IDLE_MS, sever);

    const [near, far] = ends.map((end, side) => {
      const other = ends[1 - side];
      let heldBack = null;
      const arrive = (bytes) =>
        world.after(1, () => {
          const cut = random.below(bytes.length + 1);
          if (!other.closed.signal.aborted) other.inbox.push(bytes.subarray(0, cut), bytes.subarray(cut));
          other.wake();
        });
      const close = () => {
        hangUp(end);
        world.after(2, () => hangUp(other));
      };
      end.process.died.addEventListener("abort", close, { signal: end.closed.signal });
      return {
        closed: end.closed.signal,
        close,
        async read() {
          while (end.inbox.length === 0 && !end.closed.signal.aborted) {
            await new Promise((resolve) => Object.assign(end, { wake: resolve }));
          }
          return end.process.died.aborted ? NEVER : (end.inbox.shift() ?? null);
        },
        async write(pieces) {
          if (end.process.died.aborted) return NEVER;
          const frame = Buffer.concat(pieces);
          if (side === 0) onClientFrame(frame);
          if (end.closed.signal.aborted || client.isCutOff() || world.strikes("lost", faultRate)) return;
          if (world.strikes("cut", faultRate)) {
            arrive(frame.subarray(0, random.below(frame.length)));
            return close();
          }
          if (!heldBack && world.strikes("reordered", faultRate)) {
            heldBack = frame;
            return;
          }
          arrive(frame);
          if (world.strikes("repeated", faultRate)) arrive(frame);
          if (heldBack) arrive(heldBack);
          heldBack = null;
        },
      };
    });
    server.accept(far);
    return near;
  }

  async function deliverAgain(frames) {
    try {
      const connection = connect(world.spawn(), () => {});
      for (const frame of frames) await connection.write([frame]);
    } catch {
      // Nobody is listening.
    }
  }

  return (client) => async (signal) => {
    await client.sleep(1);
    const frames = [];
    if (world.strikes("delivered again", 4 * faultRate))
      world.after(random.below(1500), () => deliverAgain(frames));
    const connection = connect(client, (frame) => frames.push(frame));
    signal?.addEventListener("abort", connection.close, { signal: connection.closed });
    return connection;
  };
}
