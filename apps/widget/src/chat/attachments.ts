import type { WidgetConfig } from '../types';
import type { Context } from './context';

/** It has an `uploadId` once it has arrived. */
export interface PickedFile {
  name: string;
  size: number;
  uploadId?: string;
  upload: AbortController;
}

/** The files that are to go with the next message. */
export class Attachments {
  /** Absent if the widget takes no files. */
  limits: WidgetConfig['attachments'];
  files: PickedFile[] = [];

  constructor(private readonly context: Context) {}

  get areUploaded(): boolean {
    return this.files.every(({ uploadId }) => uploadId);
  }

  add(files: File[]): void {
    if (!this.limits) return;
    const { maxBytes, maxPerMessage: count } = this.limits;
    const unfit = files.find(({ size }) => size === 0 || size > maxBytes);
    if (unfit) {
      const values = { name: unfit.name, size: maxBytes / 2 ** 20 };
      this.context.tell({ text: unfit.size ? 'fileTooLarge' : 'fileEmpty', values });
    } else if (this.files.length + files.length > count) this.context.tell({ text: 'tooManyFiles', values: { count } });
    else for (const file of files) void this.#upload(file);
  }

  remove(file: PickedFile): void {
    file.upload.abort();
    this.files = this.files.filter((other) => other !== file);
    this.context.changed();
  }

  #upload(body: File): Promise<boolean> {
    const { name, size } = body;
    const file: PickedFile = { name, size, upload: new AbortController() };
    const options = { query: { filename: name }, body, signal: file.upload.signal };
    this.files.push(file);
    const upload = async () => {
      try {
        file.uploadId = (await this.context.api.post<{ uploadId: string }>('/v1/uploads', options)).uploadId;
      } catch (error) {
        if (options.signal.aborted) return;
        this.remove(file);
        throw error;
      }
    };
    return this.context.attempt('Uploading a file', upload, { text: 'uploadRefused', values: { name } });
  }
}
