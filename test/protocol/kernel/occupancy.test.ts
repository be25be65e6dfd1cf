import { expect } from 'chai';
import { computeOccupancy, SimulationError } from 'gcnsim/component';
import { placements, r9NanoResources } from '../../support/private-placements.ts';

function occupancy(needs, { placement = placements.global, ...settings }: any = {}) {
  return computeOccupancy(
    { waves: 1, vgprs: 8, sgprs: 16, ldsBytes: 0, privateBytes: 0, ...needs },
    {
      computeUnits: 64,
      resources: r9NanoResources,
      privateSegment: {
        placement,
        spillTo: 'global',
        registerLimit: Infinity,
        ldsLayout: 'contiguous',
        poolBytes: 2 ** 30,
        ...settings,
      },
    },
  );
}

describe('occupancy', () => {
  it("follows GCN's table of waves per SIMD by VGPRs", () => {
    const table = { 24: 10, 28: 9, 32: 8, 36: 7, 40: 6, 48: 5, 64: 4, 84: 3, 85: 2, 128: 2, 129: 1, 256: 1 };
    for (const [vgprs, waves] of Object.entries(table)) {
      expect(occupancy({ vgprs: Number(vgprs) }).wavesPerSimd, `${vgprs} VGPRs`).to.equal(waves);
    }
  });

  it('names the resource that runs out first', () => {
    const cases = [
      [{ waves: 16 }, 'wave-slots', 2],
      [{ waves: 4, vgprs: 64 }, 'vgprs', 4],
      [{ waves: 4, sgprs: 104 }, 'sgprs', 7],
      [{ waves: 4, ldsBytes: 16384 }, 'lds', 4],
      [{ waves: 4, ldsBytes: 16385 }, 'lds', 3],
      [{ waves: 2 }, 'barriers', 16],
    ] as const;
    for (const [needs, limiter, workGroupsPerComputeUnit] of cases) {
      expect(occupancy(needs)).to.include({ limiter, workGroupsPerComputeUnit });
    }
  });

  it('is bounded by the private pool', () => {
    const result = occupancy({ waves: 4, privateBytes: 4096 }, { poolBytes: 10 * 2 ** 20 });
    expect(result).to.include({ limiter: 'private-pool', workGroupsPerGpu: 10 });
  });

  it('charges private data to the home that the placement chooses', () => {
    const needs = { waves: 4, privateBytes: 128, ldsBytes: 1024 };
    expect(occupancy(needs).footprint).to.include({ vgprs: 8, ldsBytes: 1024, poolBytes: 8192 });
    const inLds = occupancy(needs, { placement: placements.lds });
    expect(inLds.footprint).to.include({ vgprs: 8, ldsBytes: 1024 + 32768, poolBytes: 0 });
    const inRegisters = occupancy(needs, { placement: placements.registers });
    expect(inRegisters.footprint).to.include({ vgprs: 40, ldsBytes: 1024, poolBytes: 0 });
  });

  it('leaves in registers only what lets one work-group fit, and spills the rest', () => {
    const settings = { placement: placements.registers, spillTo: 'lds' };
    const { plan, workGroupsPerComputeUnit } = occupancy({ waves: 16, privateBytes: 256 }, settings);
    expect(plan.bytesPerLane).to.deep.equal({ registers: (64 - 8) * 4, lds: 32, global: 0 });
    expect(workGroupsPerComputeUnit).to.equal(1);
  });

  it('fits more waves under a register limit, which also bounds private data in registers', () => {
    const limited = occupancy({ vgprs: 128 }, { registerLimit: 32 });
    expect(limited.wavesPerSimd).to.equal(8);
    expect(limited.footprint.poolBytes).to.equal((128 - 32) * 256);
    const shared = occupancy({ vgprs: 24, privateBytes: 100 }, { registerLimit: 32, placement: placements.registers });
    expect(shared.plan.bytesPerLane).to.deep.equal({ registers: 32, global: 68, lds: 0 });
  });

  it('refuses what can never fit, with what is needed and what there is', () => {
    expect(occupancy({ waves: 4, privateBytes: 512 }, { placement: placements.lds }).refusal).to.include(
      'needs 131072 bytes of LDS, and a compute unit has 65536',
    );
    expect(occupancy({ waves: 2, privateBytes: 4096 }, { poolBytes: 65536 }).refusal).to.match(
      /needs 524288 bytes of private memory .* the pool has 65536/,
    );
    expect(occupancy({ waves: 16, vgprs: 128 }).refusal).to.include('needs 512 VGPRs on one SIMD');
    expect(occupancy({ waves: 16, vgprs: 128 }, { registerLimit: 64 }).refusal).to.equal(undefined);
  });

  it('rejects a placement whose shares do not cover the private segment', () => {
    const placement = { place: () => [{ home: 'lds', bytes: 4 }] };
    expect(() => occupancy({ privateBytes: 8 }, { placement })).to.throw(SimulationError, 'for 8 private bytes');
  });
});
