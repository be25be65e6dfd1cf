import { definePolicy, FrameAllocationPolicy, statistic } from 'gcnsim/component';

export default definePolicy(FrameAllocationPolicy, {
  name: 'starter',
  description: 'Leaves a gap after each frame, and uses none twice.',
  statistics: { decisions: statistic.counter('Frames given out.') },
  create: (_, { statistics }) => {
    let end = 0;
    return {
      take: (sizeBytes): number => {
        statistics.decisions.add();
        const offset = Math.ceil(end / sizeBytes) * sizeBytes;
        end = offset + 2 * sizeBytes;
        return offset;
      },
      giveBack: (): void => {},
    };
  },
});
