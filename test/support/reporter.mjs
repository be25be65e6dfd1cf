import Mocha from 'mocha';

/** Dots, and a line for each failure as soon as it is known. The details follow at the end, as usual. */
export default class extends Mocha.reporters.Dot {
  constructor(runner, options) {
    super(runner, options);
    runner.on(Mocha.Runner.constants.EVENT_TEST_FAIL, (test, error) => {
      const [firstLine] = String(error?.message).trim().split('\n', 1);
      console.log(`\nFAILED ${test.fullTitle()}: ${firstLine.slice(0, 200)}`);
    });
  }
}
