import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  MODEL,
  checkpointOf,
  refTo,
  stateAt,
  apply,
  awaited,
  cancelled,
  cutsFor,
  emptyState,
  failed,
  fold,
  historyUpTo,
  isEvent,
  isSettled,
  isStopping,
  isTerminal,
  messagesOf,
  nextStep,
  stateChanged,
  stopTurn,
  succeeded,
  transcriptOf,
} from '.';

const DAY = 86_400_000;
const KINDS = ['read', 'write', 'gated', 'bare', 'output', 'script', 'unconnected'];

/** A runner, a model and callers, cut down to what they write to a log. */
class World {
  entries = [];
  state = emptyState();
  now = 1;
  inFlight = new Map();
  sent = [];
  requests = [];

  constructor(readonly limits) {
    this.speak();
  }

  add(...facts) {
    for (const one of facts) {
      const [position, sequence] = [this.state.position + 1, this.state.sequence + Number(isEvent(one))];
      this.entries.push({ id: `e${position}`, position, sequence, at: this.now, ...one });
      apply(this.state, this.entries.at(-1));
    }
  }

  speak() {
    this.add(stateChanged(this.state, 'OBJECTIVE_STATE_PENDING'), { type: 'userMessage', text: 'Go' });
  }

  queue(action) {
    this.add({ type: 'queued', actionId: `q${this.state.position}`, action });
  }

  callsOf(names) {
    return names.map((name, index) => ({
      name,
      argumentsText: '{}',
      callId: `c${this.state.position}.${index}`,
    }));
  }

  dispatch(call) {
    const [waits, { name, id }] = [{ ...refTo(call), expiresAt: this.now + DAY }, call];
    if (name === 'gated' && !call.approval) return this.add({ type: 'toolApprovalRequested', ...waits });
    if (name === 'bare') return this.add({ type: 'toolCalled', ...waits });
    if (name === 'unconnected' && !this.entries.some(({ type }) => type === 'connected'))
      return this.add({ type: 'connectionAwaited', message: 'Not connected', ...waits });
    if (name === 'output') return this.add(succeeded(call, 'Accepted.', { output: {} }));
    if (name === 'script' && !call.inner)
      return this.add({ type: 'innerCalls', parentId: id, calls: this.callsOf(['write', 'gated']) });
    const write = name === 'write' || name === 'gated' ? { fingerprint: id } : undefined;
    if (!call.intent) this.add({ type: 'toolCalled', ...refTo(call), write });
    if (write) this.sent.push(id);
    this.inFlight.set(id, (pick) => [(pick % 2 ? failed : succeeded)(call, id)]);
  }

  /** Decides until there is nothing to do but wait. */
  run() {
    for (let steps = 0; steps < 1000; steps++) {
      const { state } = this;
      const step = nextStep(state, new Set(this.inFlight.keys()), this.limits, this.now);
      if (step.kind === 'record') this.add(...step.facts);
      else if (step.kind === 'begin') this.add(stateChanged(state, 'OBJECTIVE_STATE_RUNNING'));
      else if (step.kind === 'dispatch') step.calls.forEach((call) => this.dispatch(call));
      else if (step.kind === 'compact') this.compact(step);
      else if (step.kind === 'callModel') this.callModel();
      else return step;
    }
    throw new Error('The loop spins.');
  }

  callModel() {
    this.requests.push(messagesOf(this.state));
    this.inFlight.set(MODEL, (pick, names) =>
      pick % 7 === 6
        ? stopTurn(this.state, 'failed', 'Down')
        : [{ type: 'assistantMessage', text: 'Hi', calls: this.callsOf(names) }],
    );
  }

  compact({ actionId, config }) {
    const cuts = cutsFor(this.state.history, config) ?? { cleared: [], summarized: 0 };
    this.inFlight.set(MODEL, () => [
      { type: 'contextWindowCompacted', ...cuts, summary: 'So far', actionId, newWindowId: actionId },
    ]);
  }

  finish(pick, names) {
    const [id, report] = [...this.inFlight][pick % this.inFlight.size] ?? [];
    if (this.inFlight.delete(id) && !isTerminal(this.state.state)) this.add(...report(pick, names));
  }

  /** Callers may append whenever the API would let them. */
  happen({ kind, pick, names }) {
    const { state } = this;
    const waiting = state.currentCalls.filter((call) => awaited(call) && !isStopping(state));
    const call = waiting[pick % waiting.length];
    const config = pick % 2 ? {} : { toolResultClearing: { preserveRecentResults: pick % 3 } };
    if (kind === 'finish') return this.finish(pick, names);
    if (kind === 'crash') return this.inFlight.clear();
    if (kind === 'days') this.now += DAY;
    if (isTerminal(state.state) || state.cancelling) return;
    if (kind === 'answer' && call) {
      if (awaited(call) === 'connection') this.add({ type: 'connected' });
      else if (awaited(call) === 'content') this.add(succeeded(call, call.id));
      else this.add({ ...refTo(call), ...(pick % 3 ? { type: 'toolApproved' } : { type: 'toolDenied', memo: 'No' }) });
    }
    if (kind === 'speak' && isSettled(state.state)) this.speak();
    else if (kind === 'speak') this.queue({ type: 'userMessage', userMessage: { content: 'Also' } });
    if (kind === 'compact') this.queue({ type: 'compaction', compaction: { compactionConfig: config } });
    if (kind === 'interrupt' && state.state === 'OBJECTIVE_STATE_RUNNING')
      this.add(stateChanged(state, 'OBJECTIVE_STATE_INTERRUPTING'));
    if (kind === 'cancel' && pick < 5) {
      if (/WAITING|PENDING/.test(state.state)) this.add(...cancelled(state, { message: 'Stop' }));
      else this.add({ type: 'cancelRequested', message: 'Stop' });
    }
  }
}

const happening = fc.record({
  kind: fc.constantFrom(
    ...'finish finish finish finish answer answer speak compact interrupt cancel crash days'.split(' '),
  ),
  pick: fc.nat(30),
  names: fc.array(fc.constantFrom(...KINDS, 'read', 'write', 'gated'), { maxLength: 4 }),
  runs: fc.boolean(),
});
const limits = fc.record({
  maxToolCalls: fc.constantFrom(0, 0, 5),
  maxCostCents: fc.constant(0),
  inactivityMs: fc.constant(DAY),
});

it('gives each call exactly one result and sends no write twice, in any order of events', () => {
  let calls = 0;
  const property = fc.property(
    limits,
    fc.array(happening, { minLength: 10, maxLength: 60, size: 'max' }),
    (given, happenings) => {
      const world = new World(given);
      for (const one of happenings) {
        if (one.runs || one.kind === 'finish') world.run();
        world.happen(one);
      }
      // Left alone, it comes to an end.
      for (let step = world.run(); !isTerminal(world.state.state); step = world.run()) {
        if (step.kind === 'park') world.now = step.until;
        else world.finish(0, []);
      }

      const { entries, state, sent, requests } = world;
      const idsIn = (...types) => entries.flatMap(({ type, callId }) => (types.includes(type) ? callId : []));
      expect(idsIn('toolResult', 'toolError', 'toolDenied').toSorted()).toEqual([...state.calls.keys()].toSorted());
      expect(sent).toEqual([...new Set(sent)]);
      expect(idsIn('toolApproved')).toEqual(
        expect.arrayContaining(sent.filter((id) => state.calls.get(id).name === 'gated')),
      );
      for (const messages of requests) {
        const expected = messages.flatMap((one) =>
          one.role === 'tool' ? [] : [one.role, ...(one.toolCalls ?? []).map(({ id }) => id)],
        );
        expect(messages.map(({ role, callId }) => callId ?? role)).toEqual(expected);
        expect(messages.flatMap(({ parts }) => parts.map(({ text }) => text))).not.toContain(
          'This call did not finish.',
        );
      }
      expect(state.queue).toEqual([]);
      expect(fold(entries)).toEqual(state);
      calls += state.calls.size;
    },
  );
  fc.assert(property, { numRuns: 300 });
  expect(calls).toBeGreaterThan(500);
});

const throughJson = (value) => JSON.parse(JSON.stringify(value));

it('goes on from a checkpoint at any entry as it does from the start of the log', () => {
  let dropped = 0;
  const property = fc.property(
    limits,
    fc.array(happening, { minLength: 10, maxLength: 60, size: 'max' }),
    (given, happenings) => {
      const world = new World(given);
      for (const one of happenings) {
        if (one.runs || one.kind === 'finish') world.run();
        world.happen(one);
      }
      const { entries, state, now } = world;
      const view = (one) => throughJson([checkpointOf(one), messagesOf(one), nextStep(one, new Set(), given, now)]);
      const whole = view(state);
      for (let cut = 0; cut <= entries.length; cut++) {
        const saved = throughJson(checkpointOf(fold(entries.slice(0, cut))));
        const resumed = fold(entries.slice(cut), stateAt(saved, entries[saved.promptPosition - 1]));
        expect(view(resumed)).toEqual(whole);
        dropped += state.calls.size - resumed.calls.size;
      }
    },
  );
  fc.assert(property, { numRuns: 40, seed: 1 });
  expect(dropped).toBeGreaterThan(100);
});

it('goes on in a fork at any entry with what the model had seen, and sends no write of the history again', () => {
  let forks = 0;
  const property = fc.property(
    limits,
    fc.array(happening, { minLength: 10, maxLength: 40, size: 'max' }),
    (given, happenings) => {
      const world = new World(given);
      for (const one of happenings) {
        if (one.runs || one.kind === 'finish') world.run();
        world.happen(one);
      }
      const { entries } = world;
      for (let cut = 2; cut <= entries.length; cut++, forks++) {
        const then = fold(entries.slice(0, cut));
        // Its own calls get ids that the original has not used.
        const fork = Object.assign(new World(given), {
          entries: [],
          state: { ...emptyState(), position: entries.length },
        });
        for (const fact of historyUpTo(entries, cut)) fork.add({ ...fact, position: fork.state.position + 1 });
        fork.add({ type: 'forked' });
        if (then.currentCalls.every(({ result }) => result)) expect(messagesOf(fork.state)).toEqual(messagesOf(then));
        expect([...fork.state.doubts.keys()]).toEqual(expect.arrayContaining([...then.doubts.keys()]));

        fork.add(stateChanged(fork.state, 'OBJECTIVE_STATE_PENDING'));
        for (let step = fork.run(); !isTerminal(fork.state.state); step = fork.run()) {
          if (step.kind === 'park') fork.now = step.until;
          else fork.finish(0, []);
        }
        expect(fork.sent.filter((id) => then.calls.get(id)?.intent)).toEqual([]);
        expect([...fork.state.calls.values()].filter(({ result }) => !result)).toEqual([]);
      }
    },
  );
  fc.assert(property, { numRuns: 40, seed: 1 });
  expect(forks).toBeGreaterThan(500);
});

it('cuts a transcript to its budget, and never inside a surrogate pair', () => {
  const texts = fc.array(
    fc.nat(2000).map((length) => `a${'🙂'.repeat(length)}`),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(texts, fc.integer({ min: 100, max: 5000 }), (given, budget) => {
      const transcript = transcriptOf(
        given.map((text) => ({ role: 'user', text })),
        budget,
      );
      expect(transcript.isWellFormed()).toBe(true);
      expect(transcript.length).toBeLessThan(budget + 50);
    }),
  );
});
