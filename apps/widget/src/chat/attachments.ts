import type { WidgetConfig } from '../types';
import type { Context } from './context';

/** It has an `uploadId` once it has arrived. */
export interface PickedFile {
  name: string;
  size: number;
  uploadId?: string;
  upload: AbortController;
}

export type UploadedFile = Omit<PickedFile, 'upload'>;

/** The files that are to go with the next message. */
export class Attachments {
  /** Absent if the widget takes no files. */
  limits: WidgetConfig['attachments'];
  files: PickedFile[] = [];

  constructor(private readonly context: Context) {}

  get areUploaded(): boolean {
    return this.files.every(({ uploadId }) => uploadId);
  }

  get uploaded(): UploadedFile[] {
    return this.files.filter(({ uploadId }) => uploadId).map(({ name, size, uploadId }) => ({ name, size, uploadId }));
  }

  restore(files: UploadedFile[]): void {
    this.files.push(...files.map((file) => ({ ...file, upload: new AbortController() })));
    this.context.changed();
  }

  /** Takes those that it can, and says why it left one out. */
  add(files: File[]): void {
    if (!this.limits) return;
    const { maxBytes, maxPerMessage: count } = this.limits;
    const fit = files.filter(({ size }) => size > 0 && size <= maxBytes);
    const room = Math.max(count - this.files.length, 0);
    for (const file of fit.slice(0, room)) void this.#upload(file);
    const unfit = files.find((file) => !fit.includes(file));
    if (unfit) {
      const values = { name: unfit.name, size: maxBytes / 2 ** 20 };
      this.context.tell({ text: unfit.size ? 'fileTooLarge' : 'fileEmpty', values });
    } else if (fit.length > room) this.context.tell({ text: 'tooManyFiles', values: { count } });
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
