//! Chooses, at each place where execution lands, between generated code and the interpreter.

use orrery_isa::timing::Ticks;
use orrery_isa::{Access, Guest, Ops, Registers};
use orrery_jit::{Activity, Beacon, Fetched, Host, Jit, Key, RegionId, Resolution, Run, Source, Tier};
use orrery_memory::{AccessKind, Memory, PAGE_MASK, PAGE_SIZE};

use crate::access::Place;
use crate::decoded::{DecodedCode, Decoder, Pages, straddles};
use crate::interpreter::{Interpreter, Meanings};
use crate::targets::Targets;
use crate::{Audience, Engine, Hardware, MachineError, Options, Outcome, lockstep};

/// The interpreter walks the last few instructions to each event. Where it lands then is not hot.
const NEAR_EVENT: Ticks = 1024;

pub(crate) struct Engines<G: Guest> {
    code: DecodedCode<G>,
    /// Made when a run is first observed.
    meanings: Option<Meanings<G>>,
    pub(crate) jit: Option<Jit<G>>,
    pub(crate) beacon: Beacon,
    threshold: u8,
    lockstep: bool,
    pub(crate) jit_instructions: u64,
}

impl<G: Guest> Engines<G> {
    pub(crate) fn new(core: &mut Interpreter<G>, options: &Options) -> Result<Self, MachineError> {
        core.targets = (options.engine != Engine::Interpreter).then(Targets::default);
        let beacon = Beacon::default();
        let jit = || Jit::new(&core.timing, options.code_buffer, options.optimisations, beacon.clone());
        let mut jit = (options.engine != Engine::Interpreter)
            .then(jit)
            .transpose()
            .map_err(MachineError::CodeBuffer)?
            .flatten();
        if let Some((jit, folder)) = jit.as_mut().zip(options.code_cache.as_ref()) {
            jit.keep_code_in(folder, &core.timing)
                .map_err(|cause| MachineError::CodeCache(folder.clone(), cause))?;
        }
        Ok(Self {
            code: DecodedCode {
                pages: Pages::new(&core.hardware.memory),
                decoder: Decoder::new(core.timing.clone()),
            },
            meanings: None,
            jit,
            beacon,
            threshold: options.threshold,
            lockstep: options.engine == Engine::Lockstep,
            jit_instructions: 0,
        })
    }

    /// Runs instructions, none of which starts at or after `deadline`.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        core: &mut Interpreter<G>,
        deadline: Ticks,
        audience: &mut Audience<'_, '_>,
    ) -> Result<(), Outcome> {
        let hardware = &mut core.hardware;
        if hardware.memory.has_stale_code() {
            self.drop_stale_code(&mut hardware.memory);
        }
        if self.code.pages.is_full() {
            self.drop_all_code(&mut hardware.memory);
        }
        let (registers, budget) = (hardware.cpu.registers(), deadline - hardware.ticks);
        hardware.memory.select_space(registers.space);
        if let Some(jit) = &mut self.jit
            && !self.lockstep
            && !core.is_observed
            && budget > NEAR_EVENT
            && let Some(run) = jit.resume(budget, core)
        {
            core.account(run);
            self.after(run, core, deadline);
            return Ok(());
        }
        self.dispatch(core, deadline, audience)
    }

    /// The long way, which finds or compiles a region and teaches generated code to find it.
    #[inline(never)]
    fn dispatch(
        &mut self,
        core: &mut Interpreter<G>,
        deadline: Ticks,
        audience: &mut Audience<'_, '_>,
    ) -> Result<(), Outcome> {
        // Before the fetch, which may change the TLB.
        if core.stops_here() {
            core.traps.passed = Some(core.hardware.ticks);
            return Err(Outcome::Breakpoint);
        }
        if core.is_observed {
            core.run_observed(&mut self.code, self.meanings.get_or_insert_default(), deadline, audience);
            return Ok(());
        }
        let Some((frame, whole_page)) = core.fetch() else { return Ok(()) };
        let registers = core.hardware.cpu.registers();
        let key = Key { pc: registers.position(), mode: registers.mode.common(), frame };
        let is_midway = registers.after_delay.is_some() || registers.mode.block() != 0;
        if key.mode.is_stepping() || !whole_page {
            core.run(&mut self.code, frame, 0);
            if key.mode.is_stepping() && core.exception.is_none() {
                core.hardware.cpu.stepped();
            }
            return Ok(());
        }

        let budget = deadline - core.hardware.ticks;
        let region = if is_midway { None } else { self.region(core, key, budget) };
        let run = match (region, &mut self.jit) {
            (Some(region), Some(jit)) if self.lockstep => {
                lockstep::run(jit, key, region, budget, core, &mut self.code).map_err(Outcome::Divergence)?
            }
            (Some(region), Some(jit)) => jit.run(key, region, budget, core).inspect(|&run| core.account(run)),
            _ => None,
        };
        match run {
            Some(run) => self.after(run, core, deadline),
            None => core.run(&mut self.code, frame, deadline),
        }
        Ok(())
    }

    #[inline(always)]
    fn after(&mut self, run: Run, core: &mut Interpreter<G>, deadline: Ticks) {
        self.jit_instructions += run.instructions;
        if run.interpret
            && !core.stops_here()
            && let Some((frame, whole_page)) = core.fetch()
        {
            core.run(&mut self.code, frame, if whole_page { deadline } else { 0 });
        }
    }

    /// The region that starts here, compiled now if it has become hot.
    #[inline]
    fn region(&mut self, core: &mut Interpreter<G>, key: Key, budget: Ticks) -> Option<RegionId> {
        let jit = self.jit.as_mut()?;
        let eager = self.threshold == 0;
        let tier = if jit.has_become_hot(key) {
            Tier::Hot
        } else if let Some(region) = jit.find(key) {
            return Some(region);
        } else {
            let (pc, mode) = key.mode.at(key.pc);
            let heat = &mut self.code.pages.entry(key.frame, mode.encoding(), pc).heat;
            if *heat < self.threshold {
                *heat += u8::from(budget > NEAR_EVENT);
                return None;
            }
            *heat = 0;
            if eager { Tier::Hot } else { Tier::Warm }
        };
        self.beacon.show(Activity::Compiler);
        let region = jit.compile(key, tier, &mut Profile { core, code: &mut self.code, eager });
        self.beacon.show(Activity::Interpreter);
        region
    }

    #[cold]
    fn drop_stale_code(&mut self, memory: &mut Memory) {
        while let Some(frame) = memory.take_stale_code() {
            self.code.pages.forget(frame);
            self.jit.iter_mut().for_each(|jit| jit.invalidate(frame));
        }
    }

    #[cold]
    fn drop_all_code(&mut self, memory: &mut Memory) {
        memory.untrack_all_code();
        self.code.pages = Pages::new(memory);
        self.jit.iter_mut().for_each(Jit::clear);
    }
}

/// Offers the compiler the instructions that the interpreter has run.
struct Profile<'a, G: Guest> {
    core: &'a mut Interpreter<G>,
    code: &'a mut DecodedCode<G>,
    /// Offers the others too.
    eager: bool,
}

impl<G: Guest> Source for Profile<'_, G> {
    fn fetch(&mut self, position: u64) -> Option<Fetched> {
        let (pc, mode) = self.core.mode().at(position);
        let (Hardware { cpu, memory, .. }, encoding) = (&mut self.core.hardware, mode.encoding());
        let frame = memory.fast_fetch(mode.privilege(), pc).filter(|_| mode.can_fetch_at(pc))?;
        let (pages, decoder, at) = (&mut self.code.pages, &mut self.code.decoder, frame.at(pc));
        let kept = if self.eager {
            pages.entry(frame, encoding, pc)
        } else {
            pages.existing(frame, encoding, pc)?
        };
        let (mut decoded, mut second_frame) = (*kept, None);
        if decoded.cost == 0 {
            if !self.eager && kept.runs == 0 || self.core.traps.holds(at) {
                return None;
            } else if straddles(at, cpu, memory) {
                let rest = *second_frame.insert(memory.fast_fetch(mode.privilege(), mode.wrap(pc + 2))?);
                decoded = decoder.decode_compact([at, rest.start()], cpu, memory);
            } else {
                decoded = decoder.decode(at, encoding, cpu, memory);
                *kept = decoded;
            }
        }
        Some(Fetched { word: decoded.word, cost: decoded.cost, runs: kept.runs, frame, second_frame })
    }

    fn usual_target(&self, position: u64) -> Option<u64> {
        self.core.targets.as_ref()?.usual(self.core.mode().at(position).0)
    }
}

impl<G: Guest> Interpreter<G> {
    #[inline(always)]
    fn stops_here(&self) -> bool {
        self.traps.stops(self.hardware.cpu.registers().pc, self.hardware.ticks)
    }

    #[inline(always)]
    fn account(&mut self, run: Run) {
        self.hardware.ticks += run.ticks;
        self.hardware.instructions += run.instructions;
    }
}

impl<G: Guest> Host for Interpreter<G> {
    #[inline]
    fn registers(&mut self) -> &mut Registers {
        self.hardware.cpu.registers_mut()
    }

    #[inline]
    fn table(&self) -> usize {
        self.hardware.memory.table_address()
    }

    #[inline(always)]
    fn resolve(&mut self, kind: AccessKind, access: Access, address: u64) -> Resolution {
        let length = access.size.bytes();
        if access.is_misaligned(address) || (address & PAGE_MASK) + length > PAGE_SIZE {
            return Resolution::Interpret;
        }
        let request = access.request(kind, address, self.mode());
        let at = match self.locate(request) {
            Ok((Place::Ram(at), physical)) if self.traps.hit(request, physical).is_none() => at,
            Ok(_) => return Resolution::Interpret,
            Err(_) if access.incomplete => return Resolution::Interpret,
            Err(exception) => {
                self.exception = Some(exception);
                return Resolution::Fault;
            }
        };
        let memory = &mut self.hardware.memory;
        if kind == AccessKind::Write {
            if memory.is_guarded(at, length as usize) {
                return Resolution::Interpret;
            }
            memory.bytes_mut(at, length as usize);
        }
        Resolution::Memory(memory.host_address(at))
    }
}
