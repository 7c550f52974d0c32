//! What the hooks in ZJIT's source call. It is a child of `hir`, whose private parts it needs.

use super::{BlockId, FrameState, Function, Insn, Invariant, invalidates_locals};
use crate::asm::Label;
use crate::backend::lir::Assembler;
use crate::cruby::{VALUE, rb_iseq_pc_at_idx};
use crate::stats::Counter;

unsafe extern "C" {
    fn rb_yjit_note_position(code: *const u8, pc: *const VALUE);
    fn rb_yjit_note_compiling(begins: bool);
    fn rb_yjit_wants_exit_pads() -> bool;
    fn rb_yjit_note_exit_pad(end: *const u8, size: usize);
}

/// A snapshot stands before the code of each line, and of each instruction that can call or exit.
pub fn note_position(asm: &mut Assembler, insn: &Insn) {
    if let Insn::Snapshot { state } = insn {
        mark(asm, state.pc);
    }
}

pub fn note_function_end(asm: &mut Assembler) {
    mark(asm, std::ptr::null());
}

fn mark(asm: &mut Assembler, pc: *const VALUE) {
    asm.pos_marker(move |at, cb| unsafe { rb_yjit_note_position(at.raw_ptr(cb), pc) });
}

/// Lives for as long as ZJIT is compiling.
pub struct Compiling;

pub fn note_compiling(timed: Counter) -> Option<Compiling> {
    matches!(timed, Counter::compile_time_ns).then(|| {
        unsafe { rb_yjit_note_compiling(true) };
        Compiling
    })
}

impl Drop for Compiling {
    fn drop(&mut self) {
        unsafe { rb_yjit_note_compiling(false) };
    }
}

/// ZJIT can exit for a TracePoint where a line begins. A recording needs that after each call too.
pub fn allow_exit(fun: &mut Function, block: BlockId, after: &FrameState, opcode: u32, next: u32) {
    if !unsafe { rb_yjit_wants_exit_pads() && invalidates_locals(opcode, after.pc.add(1)) } {
        return;
    }
    let pc = unsafe { rb_iseq_pc_at_idx(after.iseq, next) };
    let state = FrameState { pc, insn_idx: next as usize, ..after.clone() };
    let state = fun.push_insn(block, Insn::Snapshot { state });
    fun.push_insn(block, Insn::PatchPoint { invariant: Invariant::NoTracePoint, state });
}

/// Puts a pad before such a patch point, which fills it with no-ops to keep its distance.
pub fn leave_exit_pad(asm: &mut Assembler, invariant: Invariant, exit: Label) {
    if !matches!(invariant, Invariant::NoTracePoint) || !unsafe { rb_yjit_wants_exit_pads() } {
        return;
    }
    asm.pad_patch_point();
    // ZJIT would fill in a jump of its own only after the marker has run.
    asm.pos_marker(move |at, cb| {
        let code = at.raw_ptr(cb).cast_mut();
        let jump = jump_by(cb.resolve_label(exit).raw_ptr(cb) as isize - code as isize);
        unsafe {
            code.copy_from(jump.as_ptr(), jump.len());
            rb_yjit_note_exit_pad(code.add(jump.len()), jump.len());
        }
    });
}

#[cfg(target_arch = "x86_64")]
fn jump_by(bytes: isize) -> [u8; 5] {
    let [a, b, c, d] = (bytes as i32 - 5).to_le_bytes();
    [0xe9, a, b, c, d]
}

#[cfg(target_arch = "aarch64")]
fn jump_by(bytes: isize) -> [u8; 4] {
    (0x1400_0000 | (bytes as u32 / 4 & 0x03ff_ffff)).to_le_bytes()
}
