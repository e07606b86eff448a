// What a page that chats or approves needs, without the table of endpoints.
export { ApiError, NotWaitingError, errorOf } from './errors';
export { Resender } from './resender';
export { saveFile } from './save-file';
export { guardTaps } from './tap-guard';
export { REPEAT_WARNING, mayRepeat } from './repeats';
export { describeSentFile } from './sent-files';
