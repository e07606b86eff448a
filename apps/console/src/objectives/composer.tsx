import type { Cadenya, CallOptions } from '@cadenya/sdk';
import { Resender } from '@cadenya/sdk/ui';
import { Button, Group, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../data';
import { Problem } from '../ui/page';

interface Props {
  send: (api: Cadenya, text: string, options: CallOptions) => Promise<unknown>;
  children?: ReactNode;
}

/** A message stays in the box until the server has it. */
export function Composer({ send, children }: Props) {
  const [text, setText] = useState('');
  const [resender] = useState(() => new Resender());
  const action = useAction(async (api) => {
    await resender.send(text, (idempotencyKey) => send(api, text, { idempotencyKey }));
    setText((now) => (now === text ? '' : now));
  });
  const submit = () => text.trim() && !action.isPending && action.mutate();
  return (
    <>
      <Group gap="xs" align="flex-end" wrap="nowrap">
        <Textarea
          aria-label="Message"
          placeholder="Write a message"
          flex={1}
          autosize
          maxRows={8}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        <Button loading={action.isPending} onClick={submit}>
          Send
        </Button>
        {children}
      </Group>
      <Problem error={action.error} />
    </>
  );
}
