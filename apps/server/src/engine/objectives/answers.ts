import type { BodyOf, SecretValues, routes } from '@cadenya/contract';
import { FileLimitError, type FileStore, type StoredFile } from '@cadenya/contract/files';
import { cleanText } from '@cadenya/contract/json';
import { type Fact, refTo } from '@cadenya/loop';
import { fileOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { Files } from '../../catalog/files/files';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { requireScope } from '../../identity/accounts/require-scope';
import { invalid } from '../../platform/http/api-error';
import { CallResults } from '../built-ins/call-results';
import { chooseGrants } from './choose-grants';
import { type Found, findCalls } from './find-calls';
import type { AnswerKind } from './late-answer';
import { ObjectiveWriter } from './objective-writer';

type Content = BodyOf<typeof routes.objectives.setToolCallContent>['content'];

export interface Answered {
  kind: AnswerKind;
  /** Each call that was named, once. */
  calls: Found[];
  /** The answers that counted. */
  facts: Fact[];
}

async function storeBlocks(store: FileStore, blocks: { data: string; mimeType: string }[]): Promise<StoredFile[]> {
  const files: StoredFile[] = [];
  try {
    for (const { data, mimeType } of blocks) {
      const file = await fileOf(Buffer.from(data, 'base64'), { type: mimeType });
      files.push(await store.add(file.chunks(), file));
    }
  } catch (error) {
    throw error instanceof FileLimitError ? invalid('content', error.message) : error;
  }
  return files;
}

const deciderOf = ({ visitorId }: WorkspaceCaller) => (visitorId ? ({ byVisitor: true } as const) : undefined);

/** Records decisions and results for calls that wait. The first answer to a call wins, and a later one is `late`. */
@Injectable()
export class Answers {
  constructor(
    private readonly files: Files,
    private readonly results: CallResults,
    private readonly writer: ObjectiveWriter,
  ) {}

  approve(
    caller: WorkspaceCaller,
    objectiveId: string,
    ids: string[],
    toolsToGrant: (calls: Found[]) => string[],
    secrets?: SecretValues,
  ) {
    if (secrets?.length)
      requireScope(caller, 'objectives:manage', 'Replacing secrets needs the scope objectives:manage.');
    const approvals = (calls: Found[]) => {
      const granting = chooseGrants(calls, toolsToGrant(calls));
      return calls.map((one): Fact => ({
        type: 'toolApproved',
        ...refTo(one.call),
        granted: granting.has(one) || undefined,
        ...deciderOf(caller),
      }));
    };
    return this.answer(caller, objectiveId, ids, 'approval', approvals, secrets);
  }

  deny(caller: WorkspaceCaller, objectiveId: string, ids: string[], reason = '') {
    const memo = cleanText(reason);
    return this.answer(caller, objectiveId, ids, 'approval', (calls) =>
      calls.map(({ call }) => ({ type: 'toolDenied', ...refTo(call), memo, ...deciderOf(caller) })),
    );
  }

  setContent(caller: WorkspaceCaller, objectiveId: string, id: string, content: Content) {
    const texts = content.flatMap((block) => (block.type === 'text' ? cleanText(block.text.text) : []));
    const blocks = content.flatMap((block) =>
      block.type === 'text' ? [] : block.type === 'image' ? block.image : block.audio,
    );
    return this.answer(caller, objectiveId, [id], 'content', async ([found]) => {
      const [{ log, call, late }, owner] = [found!, { workspaceId: caller.workspaceId, id: objectiveId }];
      const result = { type: 'toolResult', ...refTo(call) } as const;
      if (late) return [{ ...result, texts }];
      const files = await storeBlocks(this.files.of(log.row), blocks);
      return [{ ...result, ...(await this.results.answered(owner, call, texts, files)) }];
    });
  }

  /** One commit, whichever logs of a tree hold the calls. `answersTo` gives a fact for each call, in order. */
  private answer(
    caller: WorkspaceCaller,
    objectiveId: string,
    ids: string[],
    kind: AnswerKind,
    answersTo: (calls: Found[]) => Fact[] | Promise<Fact[]>,
    secrets?: SecretValues,
  ): Promise<Answered> {
    const by = caller.profileId;
    return this.writer.appendTogether(caller, async (open) => {
      const { top, calls } = await findCalls(open, objectiveId, [...new Set(ids)], kind, secrets);
      const answers = await answersTo(calls);
      for (const [at, { log, late }] of calls.entries()) if (!late) log.draft.add({ ...answers[at]!, by });
      const facts = answers.filter((_, at) => !calls[at]!.late);
      // Secrets are kept at the top of a tree, and stored only with an entry there.
      if (secrets?.length && facts.length > 0 && top.draft.entries.length === 0)
        top.draft.add({ type: 'secretsSet', by });
      return { kind, calls, facts };
    });
  }
}
