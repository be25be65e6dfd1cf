import type { MemoryAccess, MemoryOperation, ProgramInstruction } from 'gcnsim/component';
import type { CommonContext } from './common-declaration.ts';
import { LdsPipeline } from './lds-pipeline.ts';
import { PrivateMemory } from './private-memory.ts';
import { accessKindOf, ldsTypeOf, requestTypeOf } from './request-types.ts';
import { Operation, type PipelineListener, type ResidentWave } from './resident-wave.ts';
import { ScalarMemoryPipeline } from './scalar-pipeline.ts';
import { VectorMemoryPipeline } from './vector-pipeline.ts';

const NO_ACCESS: MemoryAccess = { partCount: 0, parts: [] };

/** Sends each memory instruction down the pipelines that its lanes reach, and puts it on the wave's counters. */
export class MemoryUnit {
  readonly vector: VectorMemoryPipeline;
  readonly lds: LdsPipeline;
  readonly private: PrivateMemory;
  private readonly scalar: ScalarMemoryPipeline;
  private readonly responseCycles: number;
  private readonly clockReadCycles: number;

  constructor(context: CommonContext, listener: PipelineListener) {
    this.vector = new VectorMemoryPipeline(context, listener);
    this.scalar = new ScalarMemoryPipeline(context, listener);
    this.lds = new LdsPipeline(context, listener);
    this.private = new PrivateMemory(context, this.vector, this.lds);
    this.responseCycles = context.parameters.responseCycles;
    this.clockReadCycles = context.parameters.clockReadCycles;
  }

  /** Starts the wave's current instruction. Returns the cycles for which it needs the vector ALU. */
  start(wave: ResidentWave, access: MemoryAccess = NO_ACCESS, cycle: number): number {
    const { instruction } = wave.cost;
    const { unit, memory } = instruction;
    const operation = new Operation(wave, cycle, true);
    // An instruction that sends nothing, because no lane is active or it touches no memory, still takes this long.
    operation.doneCycle += this.responseCycles;
    if (instruction.countsOnVmcnt) wave.vmcnt.add(operation);
    else if (instruction.countsOnLgkmcnt) wave.lgkmcnt.add(operation);
    if (unit === 'vector-memory' && memory !== undefined) return this.startVector(operation, memory, access);

    if (unit === 'lds') this.startLds(operation, instruction, access);
    else if (unit === 'scalar-memory') this.startScalar(operation, instruction, access);
    return 0;
  }

  private startLds(operation: Operation, instruction: ProgramInstruction, { partCount, parts }: MemoryAccess): void {
    const { memory } = instruction;
    if (partCount === 0 && memory !== undefined) return;
    for (let index = 0; index < partCount; index++) this.lds.add(parts[index]);
    const origin = operation.wave.origin(accessKindOf(memory ?? 'load'), 0, instruction);
    this.lds.send(operation, ldsTypeOf(memory), origin, operation.issueCycle);
  }

  private startScalar(operation: Operation, instruction: ProgramInstruction, { partCount, parts }: MemoryAccess): void {
    const { memory, glc, slc, scc } = instruction;
    const part = partCount > 0 ? parts[0] : undefined;
    const isPlainLoad = memory === 'load' && part !== undefined && !glc && !slc && !scc;
    if (isPlainLoad && this.scalar.loadInBrief(operation, part)) return;
    if (memory !== undefined && (part !== undefined || isMaintenance(memory))) {
      const address = part === undefined ? 0 : part.addresses[0];
      const origin = operation.wave.origin(accessKindOf(memory), address, instruction);
      this.scalar.send(operation, requestTypeOf(memory), origin, part);
    } else if (instruction.decoded.mnemonic.endsWith('time')) {
      operation.doneCycle = operation.issueCycle + this.clockReadCycles;
    }
  }

  private startVector(operation: Operation, memory: MemoryOperation, { partCount, parts }: MemoryAccess): number {
    const { vector, lds } = this;
    const { wave, issueCycle } = operation;
    const { instruction } = wave.cost;
    const kind = accessKindOf(memory);
    for (let index = 0; index < partCount; index++) {
      const part = parts[index];
      if (part.space === 'global') vector.add(part, memory === 'atomic');
      else if (part.space === 'lds') lds.add(part);
    }
    let addressedCycle = issueCycle;
    if (!vector.isEmpty || isMaintenance(memory)) {
      const origin = wave.origin(kind, vector.firstAddress, instruction);
      addressedCycle = vector.send(operation, requestTypeOf(memory), origin, issueCycle);
    }
    // A flat instruction is on lgkmcnt until its addresses are known, and its lanes that reach the LDS are done.
    const ldsOperation = instruction.countsOnLgkmcnt ? new Operation(wave, issueCycle, true) : operation;
    if (ldsOperation !== operation) {
      ldsOperation.doneCycle = addressedCycle;
      wave.lgkmcnt.add(ldsOperation);
    }
    if (!lds.isEmpty) this.startLdsPart(ldsOperation, memory);

    let aluCycles = 0;
    for (let index = 0; index < partCount; index++) {
      if (parts[index].space === 'private') aluCycles += this.private.access(operation, memory, parts[index]);
    }
    return aluCycles;
  }

  /** The LDS part of a flat instruction does what the instruction does. That of a load straight to LDS is a write. */
  private startLdsPart(operation: Operation, memory: MemoryOperation): void {
    const { wave, issueCycle } = operation;
    const { instruction } = wave.cost;
    const { decoded } = instruction;
    const fillsLds = memory === 'load' && 'lds' in decoded && decoded.lds;
    const inLds = fillsLds ? 'store' : memory;
    const origin = wave.origin(accessKindOf(inLds), 0, instruction);
    if (fillsLds && operation.unanswered > 0) this.lds.sendOnDelivery(operation, origin);
    else this.lds.send(operation, ldsTypeOf(inLds), origin, issueCycle);
  }
}

function isMaintenance(memory: MemoryOperation): boolean {
  return memory === 'invalidate' || memory === 'write-back';
}
