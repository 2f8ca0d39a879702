/** What went wrong, where, and what to do about it. */
export interface Fault {
  /** The file at fault, as the user named it. */
  file?: string;
  /** A JSON pointer, a line and column, a job field or a flag. */
  place?: string;
  problem: string;
  remedy?: string;
}

function describe({ file, place, problem, remedy }: Fault): string {
  const what = [file, place, problem].filter(Boolean).join(': ');
  return remedy ? `${what}. ${remedy}.` : `${what}.`;
}

/** The base of every error that splitray raises on purpose. */
export class SplitrayError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault, options?: ErrorOptions) {
    super(describe(fault), options);
    this.fault = fault;
  }
}

/** A file, job or option that cannot be rendered as given, or that is past a limit. */
export class InputError extends SplitrayError {
  override readonly name = 'InputError';
}

/** A device that is missing, or was lost during the work. */
export class DeviceError extends SplitrayError {
  override readonly name = 'DeviceError';
}

/** Receives one sentence about something that was skipped or approximated. */
export type Warn = (message: string) => void;
