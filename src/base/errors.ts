/** A mistake in what the user gave. The message says where, what, and what to do. The command line exits with 2. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** An output could not be written, as on a full disk. The message names the file. The command line exits with 74. */
export class OutputError extends InputError {
  override readonly name: string = 'OutputError';
}

/** The simulated machine faulted, deadlocked or hit a run limit. The command line exits with 3. */
export class SimulationError extends Error {
  override readonly name: string = 'SimulationError';
}

/** An exception in a component or a policy. The message names it and the simulated time; `cause` has the stack. */
export class ComponentError extends Error {
  override readonly name: string = 'ComponentError';
}
