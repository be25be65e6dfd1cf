import {
  type AccessPart,
  type MemoryOperation,
  type PrivateHome,
  type PrivateRegion,
  type ProgramInstruction,
  SCRATCH_REGION_ADDRESS,
  type SpillHome,
  WAVEFRONT_LANES,
} from 'gcnsim/component';
import type { CommonContext } from './common-declaration.ts';
import type { LdsPipeline } from './lds-pipeline.ts';
import type { RegisterWindow } from './register-window.ts';
import { ldsTypeOf, requestTypeOf } from './request-types.ts';
import { Operation, type ResidentWave } from './resident-wave.ts';
import type { VectorMemoryPipeline } from './vector-pipeline.ts';

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] };

const homes = ['global', 'lds', 'registers'] as const;
const statisticNames = {
  global: { loads: 'privateGlobalLoads', stores: 'privateGlobalStores', bytes: 'privateGlobalBytes' },
  lds: { loads: 'privateLdsLoads', stores: 'privateLdsStores', bytes: 'privateLdsBytes' },
  registers: { loads: 'privateRegisterLoads', stores: 'privateRegisterStores', bytes: 'privateRegisterBytes' },
} as const;

/** Sends private accesses and register spills to wherever the launch's plan keeps them. */
export class PrivateMemory {
  /** One dword of each lane of an access, with its addresses in its home. */
  private readonly located: Writable<AccessPart> = {
    space: 'private',
    bytesPerLane: 4,
    count: 0,
    addresses: new Float64Array(WAVEFRONT_LANES),
    lanes: new Uint8Array(WAVEFRONT_LANES),
  };

  constructor(
    private readonly context: CommonContext,
    private readonly vector: VectorMemoryPipeline,
    private readonly lds: LdsPipeline,
  ) {}

  /** Returns the cycles for which the access needs the vector ALU, which only data in registers does. */
  access(operation: Operation, memory: MemoryOperation, part: AccessPart): number {
    const { located } = this;
    const { statistics, parameters } = this.context;
    const { wave, issueCycle } = operation;
    const { launch, plan } = wave.group.request.setup;
    const { regions, bytesPerLane } = plan;
    let passes = 0;
    for (const home of homes) {
      if (bytesPerLane[home] === 0) continue;
      let bytes = 0;
      for (const region of regions) {
        if (region.home !== home) continue;
        for (let skip = 0; skip < part.bytesPerLane; skip += 4) {
          this.locate(wave, part, skip, region);
          if (located.count === 0) continue;
          bytes += located.count * located.bytesPerLane;
          if (home === 'registers') passes += countDistinct(located);
          else if (home === 'lds') this.lds.add(located);
          else this.vector.add(located, memory === 'atomic');
        }
      }
      if (bytes === 0) continue;
      if (home !== 'registers') this.send(operation, home, memory, wave.cost.instruction, issueCycle);
      const names = statisticNames[home];
      statistics[names.bytes].addFor(launch, bytes);
      if (memory !== 'store') statistics[names.loads].addFor(launch);
      if (memory !== 'load') statistics[names.stores].addFor(launch);
    }
    statistics.privateRegisterPasses.addFor(launch, passes);
    return passes * parameters.privateRegisterCycles;
  }

  /** Moves the registers that `window.admit` has listed. The wave waits for fills, and for spills only as it ends. */
  moveRegisters(wave: ResidentWave, { fills, spills }: RegisterWindow, cycle: number): void {
    const { statistics } = this.context;
    const { launch } = wave.tenant;
    statistics.registerSpills.addFor(launch, spills.length);
    statistics.registerFills.addFor(launch, fills.length);
    if (fills.length > 0) this.transfer((wave.fill = new Operation(wave, cycle, false)), 'load', fills, cycle);
    if (spills.length > 0) this.transfer((wave.spills ??= new Operation(wave, cycle, false)), 'store', spills, cycle);
  }

  private transfer(operation: Operation, memory: MemoryOperation, rows: readonly number[], cycle: number): void {
    const { wave } = operation;
    const { home, homeOffset } = wave.group.request.setup.plan.spillArea!;
    const base = slotAddress(wave, home);
    const pipeline = home === 'global' ? this.vector : this.lds;
    for (const row of rows) pipeline.addRegister(base + (homeOffset + row * 4) * WAVEFRONT_LANES);
    this.send(operation, home, memory, undefined, cycle);
  }

  private send(
    operation: Operation,
    home: SpillHome,
    memory: MemoryOperation,
    instruction: ProgramInstruction | undefined,
    cycle: number,
  ): void {
    const origin = operation.wave.origin('private', this.vector.firstAddress, instruction);
    if (home === 'global') this.vector.send(operation, requestTypeOf(memory), origin, cycle);
    else this.lds.send(operation, ldsTypeOf(memory), origin, cycle);
  }

  /** Fills `located` with the lanes whose dword at `skip` lies in `region`. */
  private locate(wave: ResidentWave, part: AccessPart, skip: number, region: PrivateRegion): void {
    const { located } = this;
    const { plan } = wave.group.request.setup;
    const { home, start, end, homeOffset } = region;
    const base = slotAddress(wave, home);
    // An address is the base, plus the lane's stride, plus the dword's.
    let laneStride = home === 'registers' ? 0 : 4;
    let dwordStride = WAVEFRONT_LANES * 4;
    if (home === 'lds' && plan.ldsLayout === 'contiguous') {
      laneStride = plan.spillArea?.home === 'lds' ? plan.spillArea.homeOffset : plan.bytesPerLane.lds;
      dwordStride = 4;
    }
    const withinDword = home === 'registers' ? 0 : 3;
    let count = 0;
    for (let index = 0; index < part.count; index++) {
      const address = (part.addresses[index] | 0) + skip;
      if (address < start || address >= end) continue;
      const offset = address - start + homeOffset;
      const lane = part.lanes[index];
      located.addresses[count] = base + lane * laneStride + (offset >> 2) * dwordStride + (offset & withinDword);
      located.lanes[count++] = lane;
    }
    located.count = count;
    located.bytesPerLane = Math.min(part.bytesPerLane, 4);
  }
}

function slotAddress({ group, wavefront }: ResidentWave, home: PrivateHome): number {
  const { slotOffsets, setup } = group.request;
  if (home === 'global') return SCRATCH_REGION_ADDRESS + slotOffsets![wavefront.indexInGroup];
  if (home === 'registers') return 0;
  return setup.plan.ldsOffset + wavefront.indexInGroup * setup.plan.bytesPerLane.lds * WAVEFRONT_LANES;
}

function countDistinct({ addresses, count }: AccessPart): number {
  let distinct = 0;
  for (let index = 0; index < count; index++) {
    let first = 0;
    while (addresses[first] !== addresses[index]) first++;
    if (first === index) distinct++;
  }
  return distinct;
}
