import { InputError } from '../../base/errors.ts';
import type { ConfigView } from '../../declaration/context.ts';
import { parameter, type Parameters, type ParameterValues } from '../../declaration/parameter.ts';
import { ESSENTIAL_NAMES, type ComponentRole } from '../../declaration/role.ts';

/** What one compute unit has for work-groups to hold, and the units in which it is handed out. */
export interface ComputeUnitResources {
  readonly simds: number;
  readonly wavesPerSimd: number;
  /** Registers of 64 lanes. */
  readonly vgprsPerSimd: number;
  readonly vgprGranule: number;
  readonly sgprsPerSimd: number;
  readonly sgprGranule: number;
  readonly ldsBytes: number;
  readonly ldsGranuleBytes: number;
  /** Each work-group of more than one wave holds one. */
  readonly barriers: number;
}

/** A component with the role `compute-unit` declares these, since occupancy depends on them. */
export const computeUnitResourceParameters = {
  simds: parameter.integer('SIMD units.', { default: 4, min: 1, max: 32 }),
  // A SIMD's waves are the bits of a small integer.
  wavesPerSimd: parameter.integer('Wave slots on each SIMD.', { default: 10, min: 1, max: 30 }),
  vgprs: parameter.integer('Vector registers of 64 lanes on each SIMD.', { default: 256, min: 1, max: 65536 }),
  vgprGranule: parameter.integer('A wave gets VGPRs in multiples of this.', { default: 4, min: 1, max: 512 }),
  sgprs: parameter.integer('Scalar registers on each SIMD.', { default: 800, min: 1, max: 65536 }),
  sgprGranule: parameter.integer('A wave gets SGPRs in multiples of this.', { default: 16, min: 1, max: 128 }),
  barriers: parameter.integer('Each resident work-group of more than one wave holds one.', { default: 16, max: 1024 }),
} as const;

/** A component with the role `lds` declares these. */
export const ldsResourceParameters = {
  size: parameter.bytes('The capacity, which resident work-groups share.', { default: '64KiB', max: 2 ** 30 }),
  granule: parameter.bytes('A work-group gets LDS in multiples of this.', { default: 512, min: 4, multipleOf: 4 }),
} as const;

type ParameterSource = Pick<ConfigView, 'parametersOf'> & Partial<Pick<ConfigView, 'namesOf'>>;

/** What each compute unit of a config has for work-groups to hold. */
export function computeUnitResourcesOf(config: ParameterSource): ComputeUnitResources {
  const cu = readParameters(config, 'compute-unit', computeUnitResourceParameters);
  const lds = readParameters(config, 'lds', ldsResourceParameters);
  return {
    simds: cu.simds,
    wavesPerSimd: cu.wavesPerSimd,
    vgprsPerSimd: cu.vgprs,
    vgprGranule: cu.vgprGranule,
    sgprsPerSimd: cu.sgprs,
    sgprGranule: cu.sgprGranule,
    ldsBytes: lds.size,
    ldsGranuleBytes: lds.granule,
    barriers: cu.barriers,
  };
}

/** The parameters of a component that every config has, after a check that it declares those that are `needed`. */
export function readParameters<Needed extends Parameters>(
  config: ParameterSource,
  role: ComponentRole,
  needed: Needed,
): ParameterValues<Needed> {
  const component = config.namesOf?.(role).at(0) ?? ESSENTIAL_NAMES[role];
  const values = component && config.parametersOf(component);
  if (!values) throw new InputError(`No component of the config has the role "${role}", and occupancy depends on it.`);
  const missing = Object.keys(needed).filter((name) => !(name in values));
  if (missing.length > 0) {
    throw new InputError(
      `"${component}" must declare the parameters ${missing.join(', ')}: occupancy depends on them.`,
    );
  }
  return values as ParameterValues<Needed>;
}
