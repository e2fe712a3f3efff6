//! The pipeline from a plan to allocated IR.

use orrery_isa::Guest;

use crate::allocate::{Allocation, allocate};
use crate::frontend::{Builder, Plan};
use crate::ir::{Ir, Variable};
use crate::{Backend, Optimisations, passes};

pub(crate) struct Compiler<G: Guest> {
    builder: Builder<G>,
    optimisations: Optimisations,
}

impl<G: Guest> Compiler<G> {
    pub(crate) fn new(taken_branch: i32, optimisations: Optimisations) -> Self {
        Self { builder: Builder::new(taken_branch, optimisations), optimisations }
    }

    pub(crate) fn build(&mut self, plan: &Plan) -> Option<Ir> {
        let mut ir = self.builder.build(plan)?;
        if self.optimisations.remove_dead_code {
            passes::remove_dead_code(&mut ir);
        }
        if self.optimisations.remove_extensions {
            passes::remove_extensions(&mut ir);
        }
        Some(ir)
    }

    /// Gives `None` for a region too large to compile. A debug build proves each result.
    pub(crate) fn compile(&mut self, plan: &Plan, backend: Backend) -> Option<(Ir, Allocation)> {
        let ir = self.build(plan)?;
        let allocation = allocate(&ir, backend.target().registers())?;
        if cfg!(debug_assertions)
            && let Err(fault) = ir.verify().and_then(|()| allocation.check(&ir))
        {
            panic!("{fault}\n{}", ir.print(Variable::name::<G>));
        }
        Some((ir, allocation))
    }
}
