//! A core's timing, as its RON file describes it. Times are in cycles and sizes in bytes.

mod check;
mod settings;

use std::collections::BTreeMap;

use orrery_isa::Class;
use orrery_isa::timing::{ClassTiming, CoreTiming, Unit};
use serde::{Deserialize, Serialize};

pub use check::Flaw;
pub use settings::{Refusal, Setting};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    /// Of the file's format.
    version: u32,
    pub core: Core,
    #[serde(default)]
    pub prediction: Prediction,
    #[serde(default)]
    pub memory: Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Core {
    FiveStage(FiveStage),
    InOrder(InOrder),
}

/// IF, ID, EX, MEM and WB, with an adder, a multiplier and a divider beside EX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FiveStage {
    pub interlocks: Interlocks,
    pub forwarding: bool,
    pub branch_stage: BranchStage,
    pub add_latency: u8,
    pub multiply_latency: u8,
    pub divide_latency: u8,
    /// Integer multiplication and division take one cycle in EX, and not the long units.
    pub quick_multiply: bool,
    pub exception: u8,
}

/// Whose rules say when an instruction must wait, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Interlocks {
    Textbook,
    WinMips64,
    EduMips64,
}

/// The stage at whose end a branch's outcome is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum BranchStage {
    Id,
    Ex,
    Mem,
}

/// A core that issues in order, each instruction as soon as its operands and its unit are ready.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InOrder {
    /// The names of the stages before an instruction issues, and of those from then on.
    pub front_end: Vec<String>,
    pub back_end: Vec<String>,
    pub issue_width: u8,
    /// Floating-point arithmetic issues beside those instructions, and is not counted among them.
    pub float_slot: bool,
    /// The 64-bit paths to the FPU. A 128-bit operation takes them all.
    pub float_lanes: u8,
    /// An ALU operation or a branch can take an operand a cycle after it issues.
    pub late_alu: bool,
    /// What the load/store unit moves in a cycle.
    pub load_bytes: u8,
    pub store_bytes: u8,
    /// An integer division takes from the first of these to the second, as its quotient grows.
    pub divide_range: Option<(u8, u8)>,
    /// The cycles lost to a taken branch: always, if it goes through a register, if its target was
    /// not known at fetch, and if it was mispredicted.
    pub taken_branch: u8,
    pub indirect_branch: u8,
    pub late_target: u8,
    pub misprediction: u8,
    pub exception: u8,
    /// A class that is left out takes one cycle in an ALU.
    pub classes: BTreeMap<Class, ClassTiming>,
}

impl Default for InOrder {
    fn default() -> Self {
        Self {
            front_end: ["IF", "ID"].map(String::from).into(),
            back_end: ["EX", "MEM", "WB"].map(String::from).into(),
            issue_width: 1,
            float_slot: false,
            float_lanes: 1,
            late_alu: false,
            load_bytes: 16,
            store_bytes: 16,
            divide_range: None,
            taken_branch: 0,
            indirect_branch: 0,
            late_target: 0,
            misprediction: 0,
            exception: 1,
            classes: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prediction {
    pub predictor: Scheme,
    pub counters: u32,
    pub history_bits: u8,
    /// The entries of each. Only a scheme that learns uses them.
    pub target_buffer: u32,
    pub return_stack: u8,
}

impl Default for Prediction {
    fn default() -> Self {
        Self {
            predictor: Scheme::NotTaken,
            counters: 256,
            history_bits: 8,
            target_buffer: 64,
            return_stack: 0,
        }
    }
}

/// How a conditional branch's direction is guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scheme {
    /// It is not: fetching waits for every branch.
    Stall,
    NotTaken,
    Taken,
    BackwardTaken,
    /// Taken if it is in the target buffer, which it leaves when it is not taken.
    TargetBuffer,
    OneBit,
    TwoBit,
    Gshare,
    Perfect,
}

/// A first level that is left out always hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    /// Leaves out every cache and TLB.
    pub perfect_caches: bool,
    pub l1i: Option<CacheDesign>,
    pub l1d: Option<CacheDesign>,
    pub l2: Option<CacheDesign>,
    pub memory_latency: u16,
    /// How many stores and write-backs can be under way while the core goes on.
    pub write_buffer: u8,
    pub itlb: Option<TlbDesign>,
    pub dtlb: Option<TlbDesign>,
    pub l2tlb: Option<TlbDesign>,
    pub page_size: u32,
    pub walk_latency: u16,
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            perfect_caches: false,
            l1i: None,
            l1d: None,
            l2: None,
            memory_latency: 10,
            write_buffer: 0,
            itlb: None,
            dtlb: None,
            l2tlb: None,
            page_size: 4096,
            walk_latency: 20,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CacheDesign {
    pub size: u32,
    pub line: u32,
    /// Zero makes it fully associative.
    pub ways: u32,
    pub replacement: Replacement,
    pub write: WritePolicy,
    pub write_allocate: bool,
    /// What looking here adds to an access.
    pub latency: u16,
}

impl Default for CacheDesign {
    fn default() -> Self {
        let (replacement, write) = (Replacement::Lru, WritePolicy::Back);
        Self { size: 1024, line: 32, ways: 1, replacement, write, write_allocate: true, latency: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TlbDesign {
    pub entries: u32,
    /// Zero makes it fully associative.
    pub ways: u32,
    pub replacement: Replacement,
    pub latency: u16,
}

impl Default for TlbDesign {
    fn default() -> Self {
        Self { entries: 16, ways: 0, replacement: Replacement::Lru, latency: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Replacement {
    Lru,
    Fifo,
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WritePolicy {
    Back,
    Through,
}

impl Design {
    /// What the `fast` model makes of this core.
    pub fn fast(&self) -> CoreTiming {
        match &self.core {
            &Core::InOrder(InOrder { issue_width, taken_branch, exception, ref classes, .. }) => {
                CoreTiming { issue_width, taken_branch, exception, classes: classes.clone() }
            }
            Core::FiveStage(core) => {
                let classes = Class::ALL.map(|class| (class, core.timing(class))).into();
                CoreTiming { issue_width: 1, taken_branch: 0, exception: core.exception, classes }
            }
        }
    }
}

impl FiveStage {
    pub(crate) fn timing(&self, class: Class) -> ClassTiming {
        use Class::*;
        let (unit, latency, repeat) = match class {
            Multiply | Multiply64 | MultiplyToHiLo | Divide | Divide64 if self.quick_multiply => {
                (Unit::Alu, 1, 1)
            }
            Multiply | Multiply64 | MultiplyToHiLo | FloatMultiply | FloatMultiply64 | FloatMultiplyAdd
            | VectorMultiply => (Unit::Multiplier, self.multiply_latency, 1),
            Divide | Divide64 | FloatDivide | FloatDivide64 => {
                (Unit::Divider, self.divide_latency, self.divide_latency)
            }
            FloatAdd => (Unit::Float, self.add_latency, 1),
            Load | LoadMultiple | FloatLoad => (Unit::Memory, 2, 1),
            _ => (Unit::Alu, 1, 1),
        };
        ClassTiming { unit, latency, repeat }
    }
}
