import { Module } from '@nestjs/common';
import { EmbeddingsModule } from '../../catalog/embeddings/embeddings.module';
import { FilesModule } from '../../catalog/files/files.module';
import { ToolCallsModule } from '../../catalog/tool-calls/tool-calls.module';
import { ContextModule } from '../context/context.module';
import type { BuiltInSource } from './built-in';
import { BuiltIns } from './built-ins';
import { CallResults } from './call-results';
import { CodeMode } from './code-mode';
import { Discovery } from './discovery';
import { LargeResults } from './large-results';
import { MemoryTools } from './memory-tools';
import { Sandboxes } from './sandboxes';
import { Scripts } from './scripts';
import { structuredOutput } from './structured-output';

/** In the order that a model is offered their tools. Another order would lose every cached prompt. */
const SOURCES = [MemoryTools, Discovery, LargeResults, CodeMode];

const builtIns = {
  provide: BuiltIns,
  inject: SOURCES,
  useFactory: (...sources: BuiltInSource[]) =>
    new BuiltIns([structuredOutput, ...sources.flatMap(({ tools }) => tools)]),
};

/** The tools that the platform itself gives a model. */
@Module({
  imports: [ContextModule, EmbeddingsModule, FilesModule, ToolCallsModule],
  providers: [CallResults, Sandboxes, Scripts, ...SOURCES, builtIns],
  exports: [BuiltIns, CallResults, Discovery, LargeResults, Sandboxes, Scripts],
})
export class BuiltInsModule {}
