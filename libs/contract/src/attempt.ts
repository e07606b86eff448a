/** One sending of a write. Until its outcome is known, it is the doubt that any repeat is judged by. */
export interface Attempt {
  callId: string;
  /** Present if the write may be sent again under it. */
  key?: string;
  /** When its key was first sent. */
  since: number;
  /** The topic of the approval that it had. */
  approved?: string;
}
