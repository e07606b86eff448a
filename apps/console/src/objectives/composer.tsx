import type { Attachment, Cadenya, CallOptions } from '@cadenya/sdk';
import { Resender } from '@cadenya/sdk/ui';
import { ActionIcon, Button, FileButton, Group, Paper, Pill, Textarea } from '@mantine/core';
import { Paperclip, SendHorizontal } from 'lucide-react';
import { type Dispatch, type ReactNode, type SetStateAction, createContext, use, useRef, useState } from 'react';
import { useAction } from '../data';
import { Problem } from '../ui/page';
import { useUnsaved } from '../ui/unsaved';

export interface Message {
  message: string;
  attachments?: Attachment[];
}

interface Props {
  /** Without it, a message can be typed but not yet sent. */
  send?: (api: Cadenya, message: Message, options: CallOptions) => Promise<unknown>;
  autoFocus?: boolean;
  children?: ReactNode;
}

const caretAtEnd = (box: HTMLTextAreaElement | null) => box?.setSelectionRange(box.value.length, box.value.length);

/** Holds the text for a box that is replaced by another, as when a first message opens a conversation. */
export const ComposerText = createContext<[string, Dispatch<SetStateAction<string>>] | undefined>(undefined);

/** A message stays in the box until the server has it. */
export function Composer({ send, autoFocus, children }: Props) {
  const own = useState('');
  const [text, setText] = use(ComposerText) ?? own;
  const [files, setFiles] = useState<File[]>([]);
  const [resender] = useState(() => new Resender());
  // A message that is sent again must name the same uploads.
  const [uploads] = useState(() => new WeakMap<File, Attachment>());
  const forgetChoice = useRef<() => void>(null);
  // Tells a next message from a second press for this one.
  const sent = useRef(0);
  const action = useAction<void, number>(async (api) => {
    for (const file of files) if (!uploads.has(file)) uploads.set(file, await api.attach(file));
    const attachments = files.length > 0 ? files.map((file) => uploads.get(file)!) : undefined;
    const message = { message: text, attachments };
    await resender.send(JSON.stringify(message), (idempotencyKey) => send!(api, message, { idempotencyKey }));
    sent.current++;
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    setFiles((now) => now.filter((file) => !files.includes(file)));
  });
  useUnsaved(!action.isPending && (text.trim() !== '' || files.length > 0));
  const submit = () => send && (text.trim() || files.length > 0) && action.mutate(sent.current);

  function attach(chosen: File[]) {
    setFiles([...files, ...chosen]);
    forgetChoice.current?.();
  }

  return (
    <>
      <Paper withBorder className="composer">
        {files.length > 0 && (
          <Pill.Group w="100%" p={4}>
            {files.map((file, index) => (
              <Pill
                key={index}
                withRemoveButton
                removeButtonProps={{ 'aria-label': `Remove ${file.name}`, 'aria-hidden': false, tabIndex: 0 }}
                onRemove={() => setFiles(files.toSpliced(index, 1))}
              >
                {file.name}
              </Pill>
            ))}
          </Pill.Group>
        )}
        <Textarea
          aria-label="Message"
          placeholder="Write a message"
          variant="unstyled"
          flex="1 1 160px"
          px={6}
          autosize
          autoFocus={autoFocus}
          // A box that takes over from another goes on at the end.
          ref={caretAtEnd}
          maxRows={8}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        <Group gap={6} wrap="nowrap" ml="auto">
          <FileButton multiple resetRef={forgetChoice} onChange={attach}>
            {(props) => (
              <ActionIcon {...props} variant="subtle" color="gray" size="lg" data-urgent aria-label="Attach files">
                <Paperclip size={17} />
              </ActionIcon>
            )}
          </FileButton>
          {children}
          <Button rightSection={<SendHorizontal size={15} />} loading={action.isPending || !send} onClick={submit}>
            Send
          </Button>
        </Group>
      </Paper>
      <Problem error={action.error} />
    </>
  );
}
