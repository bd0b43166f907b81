// The only C++ in zprof: it registers the two stages of pipeline.h with LLVM's pass manager, and
// defines the functions of shim.h. It is compiled once per LLVM version, so it includes little.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <llvm-c/Core.h>

extern "C" {
#include "host.h"
#include "pipeline.h"
#include "shim.h"
}

using namespace llvm;

namespace {

struct ZprofPass : PassInfoMixin<ZprofPass> {
    explicit ZprofPass(zp_stage stage) : stage(stage) {}

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
        zp_pipeline_run(wrap(&module), stage);
        return PreservedAnalyses::none();
    }

    static bool isRequired() {
        return true;
    }

    zp_stage stage;
};

void register_stages(PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(ZprofPass(ZP_STAGE_EARLY)); });
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(ZprofPass(ZP_STAGE_LATE)); });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
    zp_host_require_llvm(LLVM_VERSION_MAJOR);
    return {LLVM_PLUGIN_API_VERSION, "zprof", ZPROF_VERSION, register_stages};
}

void zp_llvm_report_error(LLVMModuleRef module, const char *message) {
    unwrap(module)->getContext().emitError(message);
}

void zp_llvm_keep(LLVMModuleRef module, LLVMValueRef global) {
    appendToCompilerUsed(*unwrap(module), {unwrap<GlobalValue>(global)});
}

void zp_llvm_add_constructor(LLVMModuleRef module, LLVMValueRef function, int priority) {
    Function *constructor = unwrap<Function>(function);
    appendToGlobalCtors(*unwrap(module), constructor, priority,
                        constructor->hasComdat() ? constructor : nullptr);
}

void zp_llvm_set_callee(LLVMValueRef call, LLVMValueRef callee) {
    unwrap<CallBase>(call)->setCalledOperand(unwrap(callee));
}

bool zp_llvm_is_musttail(LLVMValueRef instruction) {
    auto *call = dyn_cast<CallInst>(unwrap(instruction));
    return call && call->isMustTailCall();
}

void zp_llvm_forbid_tail_call(LLVMValueRef call) {
    auto *plain = dyn_cast<CallInst>(unwrap(call));
    if (plain && !plain->isMustTailCall()) plain->setTailCallKind(CallInst::TCK_NoTail);
}

bool zp_llvm_any_block_in_loop(LLVMValueRef function, bool (*test)(LLVMBasicBlockRef block)) {
    for (auto group = scc_begin(unwrap<Function>(function)); !group.isAtEnd(); ++group) {
        if (!group.hasCycle()) continue;
        for (BasicBlock *block : *group)
            if (test(wrap(block))) return true;
    }
    return false;
}

char *zp_llvm_demangle(const char *symbol) {
    return strdup(demangle(symbol).c_str());
}

bool zp_llvm_is_constructor_or_destructor(const char *symbol) {
    ItaniumPartialDemangler name;
    return !name.partialDemangle(symbol) && name.isCtorOrDtor();
}

LLVMValueRef zp_llvm_add_cleanup(LLVMValueRef *call) {
    if (auto *invoke = dyn_cast<InvokeInst>(unwrap(*call))) {
        BasicBlock *pad = SplitBlockPredecessors(invoke->getUnwindDest(), {invoke->getParent()}, "",
                                                 static_cast<DomTreeUpdater *>(nullptr));
        pad->getLandingPadInst()->setCleanup(true);
        return wrap(pad->getTerminator());
    }
    auto *plain = unwrap<CallInst>(*call);
    Function *function = plain->getFunction();
    BasicBlock *block = plain->getParent();
    BasicBlock *pad = BasicBlock::Create(function->getContext(), "", function);
    IRBuilder<> builder(pad);
    builder.SetCurrentDebugLocation(plain->getDebugLoc());
    if (!function->hasPersonalityFn()) {
        FunctionCallee personality = function->getParent()->getOrInsertFunction(
            "__gxx_personality_v0", FunctionType::get(builder.getInt32Ty(), true));
        function->setPersonalityFn(cast<Constant>(personality.getCallee()));
    }
    Type *pointer = unwrap(LLVMPointerType(wrap(builder.getInt8Ty()), 0));
    auto *caught = builder.CreateLandingPad(StructType::get(pointer, builder.getInt32Ty()), 0);
    caught->setCleanup(true);
    Instruction *resume = builder.CreateResume(caught);
    changeToInvokeAndSplitBasicBlock(plain, pad);
    *call = wrap(block->getTerminator());
    return wrap(resume);
}

LLVMMetadataRef zp_llvm_node_operand(LLVMMetadataRef node, unsigned index) {
    if (!node || index >= unwrap<MDNode>(node)->getNumOperands()) return nullptr;
    return wrap(unwrap<MDNode>(node)->getOperand(index).get());
}

unsigned zp_llvm_node_tag(LLVMMetadataRef node) {
    return unwrap<DINode>(node)->getTag();
}

LLVMMetadataRef zp_llvm_typedefs(LLVMModuleRef module) {
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    SmallVector<Metadata *> typedefs;
    for (DIType *type : finder.types())
        if (type->getTag() == dwarf::DW_TAG_typedef) typedefs.push_back(type);
    return wrap(MDTuple::get(unwrap(module)->getContext(), typedefs));
}
