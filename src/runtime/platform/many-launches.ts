/** From here on, what is kept of each launch is most of the heap. */
export const MANY_LAUNCHES = 10_000;

/** The diagnostics channel that tells whoever owns the process that a simulation has queued that many. */
export const MANY_LAUNCHES_CHANNEL = 'gcnsim:many-launches';
