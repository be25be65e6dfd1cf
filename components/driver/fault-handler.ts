import {
  NOT_MAPPED,
  type FaultAction,
  type MemoryLocation,
  type Migration,
  type PageFault,
  type PagePlacement,
  type PagePrefetcher,
} from 'gcnsim/component';
import type { DriverContext } from './declaration.ts';
import type { Residency } from './residency.ts';
import type { Round } from './round.ts';

/** What the policies have said about a fault. They are not asked again if it has to wait for a later round. */
interface Verdict {
  readonly action: FaultAction;
  home: MemoryLocation | undefined;
}

/** Decides what each fault does to its page, from the program's advice and the policies. */
export class FaultHandler {
  private readonly placement: PagePlacement;
  private readonly migration: Migration;
  private readonly prefetcher: PagePrefetcher;
  private readonly verdicts: WeakMap<PageFault, Verdict> = new WeakMap();

  constructor(
    private readonly context: DriverContext,
    private readonly residencies: readonly Residency[],
  ) {
    this.placement = context.policies.placement();
    this.migration = context.policies.migration();
    this.prefetcher = context.policies.prefetch();
  }

  /** Counts a fault and shows it to the migration policy, unless that has been done. */
  takeUp(fault: PageFault): Verdict {
    let verdict = this.verdicts.get(fault);
    if (verdict === undefined) {
      this.context.statistics.faults.add();
      verdict = { action: this.migration.onFault(fault), home: undefined };
      this.verdicts.set(fault, verdict);
    }
    return verdict;
  }

  isResolved({ page, gpu, isWrite }: PageFault): boolean {
    return this.context.services.pages.translate(page, gpu, isWrite) !== NOT_MAPPED;
  }

  /** Returns false if the fault must wait for a later round: this one has moved its page already, or has no room. */
  serve(fault: PageFault, round: Round, verdict: Verdict = this.takeUp(fault)): boolean {
    const { page, gpu, isWrite } = fault;
    if (this.isResolved(fault)) return true;
    const mustCollapse = isWrite && page.replicas.length > 0;
    const plan = page.isOn(gpu) ? gpu : this.plan(fault, verdict);
    if (!mustCollapse && plan !== 'replica' && page.isOn(plan)) return true;
    if (plan !== 'replica' && round.changed.has(page)) return false;
    if (plan === 'replica' ? round.replicate(page, gpu) : round.move(page, plan)) return true;
    if (this.residencies[plan === 'replica' ? gpu : (plan as number)].isFilling) return false;
    // Not even one page fits, so the GPU reaches it where it is.
    if (mustCollapse || page.home === undefined) round.move(page, page.home ?? 'host');
    return true;
  }

  /** Serves the pages that the prefetch policy names, and returns their faults. They follow the fault's action. */
  prefetchFor(fault: PageFault, round: Round): PageFault[] {
    const { services, statistics } = this.context;
    const { allocation, processId } = fault.page;
    const served: PageFault[] = [];
    if (allocation?.kind !== 'managed') return served;
    const { action } = this.takeUp(fault);
    for (const address of this.prefetcher.addressesFor(fault)) {
      if (!(address >= allocation.address && address < allocation.address + allocation.sizeBytes)) continue;
      const early = { page: services.pages.pageAt(processId, address), gpu: fault.gpu, isWrite: false };
      if (round.changed.has(early.page) || this.isResolved(early)) continue;
      if (!this.serve(early, round, { action, home: undefined })) continue;
      round.changed.add(early.page);
      statistics.prefetches.add();
      served.push(early);
    }
    return served;
  }

  /** The home that the page should have, or that the GPU should get a replica. */
  private plan(fault: PageFault, verdict: Verdict): MemoryLocation | 'replica' {
    const { page, gpu, isWrite } = fault;
    const { allocation, home } = page;
    if (allocation?.kind !== 'managed') return home ?? gpu;
    const { readMostly, preferredLocation, accessedBy } = allocation.adviceAt(page.address);
    if (readMostly && !isWrite && home !== undefined) return 'replica';
    if (preferredLocation !== undefined && preferredLocation !== null) return preferredLocation;
    if (accessedBy?.includes(gpu) && home !== undefined) return home;
    if (home === undefined || home === 'host') return (verdict.home ??= this.place(fault));
    const { action } = verdict;
    if (action === 'map') return home;
    if (action !== 'migrate' && action !== 'replicate') throw new RangeError(`migration chose "${String(action)}"`);
    return action === 'replicate' && !isWrite ? 'replica' : gpu;
  }

  private place(fault: PageFault): MemoryLocation {
    const home = this.placement.homeOf(fault);
    if (home === 'host' || this.residencies[home] !== undefined) return home;
    throw new RangeError(`placement chose GPU ${home} of ${this.residencies.length}`);
  }
}
