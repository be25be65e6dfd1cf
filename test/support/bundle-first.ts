import { cliPath } from './cli.ts';

/** Mocha calls it before it starts any process, so that no two of them write dist/ at the same time. */
export function mochaGlobalSetup() {
  cliPath();
}
