// The only C++ in zprof: it registers the two stages of pipeline.h with LLVM's pass manager, and
// defines the functions of shim.h. It is compiled once per LLVM version, so it includes little.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <llvm-c/Core.h>

extern "C" {
#include "host/host.h"
#include "ir/shim.h"
#include "pipeline.h"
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

LLVMBasicBlockRef zp_llvm_split_block(LLVMValueRef first) {
    auto *instruction = unwrap<Instruction>(first);
    return wrap(instruction->getParent()->splitBasicBlock(instruction->getIterator()));
}

bool zp_llvm_is_musttail(LLVMValueRef instruction) {
    auto *call = dyn_cast<CallInst>(unwrap(instruction));
    return call && call->isMustTailCall();
}

bool zp_llvm_assembly_is_empty(LLVMValueRef assembly) {
    return unwrap<InlineAsm>(assembly)->getAsmString().empty();
}

void zp_llvm_forbid_tail_call(LLVMValueRef call) {
    auto *plain = dyn_cast<CallInst>(unwrap(call));
    if (plain && !plain->isMustTailCall()) plain->setTailCallKind(CallInst::TCK_NoTail);
}

// A tag is an access group, which means nothing until a loop's metadata names it. The module keeps
// each tag's group as named metadata.
void zp_llvm_add_tag(LLVMValueRef call, const char *tag) {
    auto *tagged = unwrap<Instruction>(call);
    NamedMDNode *named = tagged->getModule()->getOrInsertNamedMetadata(tag);
    if (!named->getNumOperands()) named->addOperand(MDNode::getDistinct(tagged->getContext(), {}));
    MDNode *groups = tagged->getMetadata(LLVMContext::MD_access_group);
    tagged->setMetadata(LLVMContext::MD_access_group,
                        uniteAccessGroups(groups, named->getOperand(0)));
}

bool zp_llvm_has_tag(LLVMValueRef instruction, const char *tag) {
    auto *tagged = unwrap<Instruction>(instruction);
    MDNode *groups = tagged->getMetadata(LLVMContext::MD_access_group);
    NamedMDNode *named = groups ? tagged->getModule()->getNamedMetadata(tag) : nullptr;
    return named && (groups == named->getOperand(0) ||
                     is_contained(groups->operands(), named->getOperand(0)));
}

LLVMValueRef zp_llvm_local_clone(LLVMValueRef function, const char *suffix) {
    Function *original = unwrap<Function>(function);
    std::string name = original->getName().str() + suffix;
    if (Function *known = original->getParent()->getFunction(name)) return wrap(known);
    ValueToValueMapTy unchanged;
    for (NamedMDNode &named : original->getParent()->named_metadata())
        if (named.getName().take_front(strlen("zprof.")) == "zprof.")
            unchanged.MD()[named.getOperand(0)].reset(named.getOperand(0));
    Function *clone = CloneFunction(original, unchanged);
    clone->setName(name);
    clone->setLinkage(GlobalValue::InternalLinkage);
    clone->setComdat(nullptr);
    return wrap(clone);
}

bool zp_llvm_any_block_in_loop(LLVMValueRef function, bool (*test)(LLVMBasicBlockRef block)) {
    for (auto group = scc_begin(unwrap<Function>(function)); !group.isAtEnd(); ++group) {
        if (!group.hasCycle()) continue;
        for (BasicBlock *block : *group)
            if (test(wrap(block))) return true;
    }
    return false;
}

void zp_llvm_name_line_table_entry(LLVMValueRef function) {
    enum { NAME_OPERAND = 2 };
    Function *defined = unwrap<Function>(function);
    DISubprogram *entry = defined->getSubprogram();
    DICompileUnit *unit = entry ? entry->getUnit() : nullptr;
    if (unit && unit->getEmissionKind() == DICompileUnit::LineTablesOnly &&
        !unit->getDebugInfoForProfiling())
        entry->replaceOperandWith(NAME_OPERAND,
                                  MDString::get(defined->getContext(), defined->getName()));
}

LLVMMetadataRef zp_llvm_main_debug_file(LLVMModuleRef module) {
    auto units = unwrap(module)->debug_compile_units();
    DIFile *file = units.empty() ? nullptr : (*units.begin())->getFile();
    return file && !file->getRawChecksum() ? wrap(file) : nullptr;
}

bool zp_llvm_file_md5(const char *path, unsigned char *digest) {
    if (!sys::fs::is_regular_file(path)) return false;
    ErrorOr<MD5::MD5Result> result = sys::fs::md5_contents(path);
    if (result) memcpy(digest, &(*result)[0], sizeof *result);
    return bool(result);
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

bool zp_llvm_debug_is_move(LLVMMetadataRef member) {
    enum { AFTER_RESULT_AND_THIS = 2 };
    auto *function = dyn_cast<DISubprogram>(unwrap(member));
    if (!function) return false;
    auto *parameter = dyn_cast_or_null<DIDerivedType>(
        unwrap(zp_llvm_debug_element(wrap(function->getType()), AFTER_RESULT_AND_THIS)));
    return parameter && parameter->getTag() == dwarf::DW_TAG_rvalue_reference_type &&
           parameter->getBaseType() == function->getScope();
}

static const DIType *parameter_type(const DISubprogram *function, unsigned position) {
    return cast_or_null<DIType>(
        unwrap(zp_llvm_debug_element(wrap(function->getType()), position + 1)));
}

// Behind typedefs, qualifiers and references.
static const DIType *plain_type(const DIType *type) {
    while (auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
        if (derived->getTag() == dwarf::DW_TAG_pointer_type) break;
        type = derived->getBaseType();
    }
    return type;
}

static bool is_rvalue_reference(const DIType *type) {
    return type && type->getTag() == dwarf::DW_TAG_rvalue_reference_type;
}

zp_special_member zp_llvm_debug_special_member(LLVMMetadataRef member) {
    auto *function = dyn_cast<DISubprogram>(unwrap(member));
    if (!function || function->isArtificial()) return ZP_SPECIAL_NONE;
    StringRef name = function->getName();
    if (name.take_front(1) == "~") return ZP_SPECIAL_OTHER;
    if (name != "operator=" && name != function->getScope()->getName().split('<').first)
        return ZP_SPECIAL_NONE;
    const DIType *first = parameter_type(function, 1);
    if (plain_type(first) != function->getScope() || parameter_type(function, 2))
        return ZP_SPECIAL_NONE;
    return is_rvalue_reference(first) && !function->isDeleted() ? ZP_SPECIAL_MOVE
                                                                : ZP_SPECIAL_OTHER;
}

bool zp_llvm_debug_has_rvalue_twin(LLVMValueRef function, unsigned position) {
    DISubprogram *own = unwrap<Function>(function)->getSubprogram();
    auto *scope = own ? dyn_cast_or_null<DICompositeType>(own->getScope()) : nullptr;
    if (!scope) return false;
    for (DINode *element : scope->getElements()) {
        auto *twin = dyn_cast<DISubprogram>(element);
        if (!twin || twin->getName() != own->getName() ||
            !is_rvalue_reference(parameter_type(twin, position)))
            continue;
        unsigned at = 1;
        while (parameter_type(own, at) &&
               plain_type(parameter_type(own, at)) == plain_type(parameter_type(twin, at)))
            at++;
        if (!parameter_type(own, at) && !parameter_type(twin, at)) return true;
    }
    return false;
}

LLVMMetadataRef zp_llvm_debug_types(LLVMModuleRef module, bool typedefs_only) {
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    SmallVector<Metadata *> types;
    for (DIType *type : finder.types())
        if (!typedefs_only || type->getTag() == dwarf::DW_TAG_typedef) types.push_back(type);
    return wrap(MDTuple::get(unwrap(module)->getContext(), types));
}

static zp_debug_kind kind_of_type(const DIType *type) {
    switch (type->getTag()) {
    case dwarf::DW_TAG_typedef:
    case dwarf::DW_TAG_template_alias:
    case dwarf::DW_TAG_const_type:
    case dwarf::DW_TAG_volatile_type:
    case dwarf::DW_TAG_restrict_type:
    case dwarf::DW_TAG_atomic_type:
        return ZP_DEBUG_ALIAS;
    case dwarf::DW_TAG_pointer_type:
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type:
        return ZP_DEBUG_POINTER;
    case dwarf::DW_TAG_array_type:
        return ZP_DEBUG_ARRAY;
    case dwarf::DW_TAG_structure_type:
    case dwarf::DW_TAG_class_type:
    case dwarf::DW_TAG_union_type:
        return ZP_DEBUG_RECORD;
    case dwarf::DW_TAG_member:
    case dwarf::DW_TAG_inheritance:
        return type->isStaticMember() || type->isVirtual() ? ZP_DEBUG_OTHER : ZP_DEBUG_FIELD;
    case dwarf::DW_TAG_subroutine_type:
        return ZP_DEBUG_FUNCTION;
    default:
        return ZP_DEBUG_SCALAR;
    }
}

zp_debug_node zp_llvm_debug_node(LLVMMetadataRef node) {
    zp_debug_node result = {ZP_DEBUG_OTHER, node, nullptr, nullptr, "", 0, 0, 0, false};
    auto *scope = dyn_cast_or_null<DIScope>(unwrap(node));
    if (!scope) return result;
    StringRef name = scope->getName();
    result.scope = wrap(scope->getScope());
    if (auto *type = dyn_cast<DIType>(scope)) {
        result.kind = kind_of_type(type);
        result.is_const = type->getTag() == dwarf::DW_TAG_const_type;
        result.size_bytes = type->getSizeInBits() / 8;
        result.offset_bytes = type->getOffsetInBits() / 8;
        result.line = type->isForwardDecl() ? 0 : type->getLine();
    }
    if (auto *type = dyn_cast<DIDerivedType>(scope)) result.base = wrap(type->getBaseType());
    if (auto *type = dyn_cast<DICompositeType>(scope)) result.base = wrap(type->getBaseType());
    if (isa<DINamespace>(scope)) result.kind = ZP_DEBUG_NAMESPACE;
    auto *function = dyn_cast<DISubprogram>(scope);
    if (function && function->getLinkageName().take_front(2) == "_Z")
        name = function->getLinkageName();
    if (!name.empty()) result.name = name.data(); // LLVM ends each metadata string with NUL
    return result;
}

LLVMMetadataRef zp_llvm_debug_element(LLVMMetadataRef node, unsigned index) {
    Metadata *list = dyn_cast_or_null<MDTuple>(unwrap(node));
    if (auto *type = dyn_cast_or_null<DICompositeType>(unwrap(node))) list = type->getRawElements();
    if (auto *type = dyn_cast_or_null<DISubroutineType>(unwrap(node)))
        list = type->getRawTypeArray();
    auto *tuple = cast_or_null<MDTuple>(list);
    return tuple && index < tuple->getNumOperands() ? wrap(tuple->getOperand(index).get())
                                                    : nullptr;
}

LLVMMetadataRef zp_llvm_debug_signature(LLVMValueRef function) {
    auto *defined = dyn_cast_or_null<Function>(unwrap(function));
    DISubprogram *subprogram = defined ? defined->getSubprogram() : nullptr;
    return subprogram ? wrap(subprogram->getType()) : nullptr;
}

static bool find_template_argument(const MDTuple *list, unsigned *index, LLVMMetadataRef *type) {
    for (unsigned i = 0; list && i < list->getNumOperands(); i++) {
        auto *value = dyn_cast_or_null<DITemplateValueParameter>(list->getOperand(i).get());
        if (auto *pack = value ? dyn_cast_or_null<MDTuple>(value->getValue()) : nullptr) {
            if (find_template_argument(pack, index, type)) return true;
        } else if ((*index)-- == 0) {
            auto *named = dyn_cast_or_null<DITemplateTypeParameter>(list->getOperand(i).get());
            *type = named ? wrap(named->getType()) : nullptr;
            return true;
        }
    }
    return false;
}

bool zp_llvm_debug_template_argument(LLVMMetadataRef class_type, unsigned index,
                                     LLVMMetadataRef *type) {
    auto *record = dyn_cast_or_null<DICompositeType>(unwrap(class_type));
    return record && find_template_argument(cast_or_null<MDTuple>(record->getRawTemplateParams()),
                                            &index, type);
}

static zp_debug_variable describe_variable(const DIVariable *variable) {
    if (!variable) return {nullptr, "", 0, 0};
    auto *local = dyn_cast<DILocalVariable>(variable);
    StringRef name = variable->getName();
    return {wrap(variable->getType()), name.empty() ? "" : name.data(), variable->getLine(),
            local ? local->getArg() : 0};
}

static const DIVariable *local_variable(Value *value, bool is_behind) {
    // An optimized build may have turned each declaration into notes on the variable's assignments.
#if LLVM_VERSION_MAJOR >= 19
    LocalAsMetadata *local = LocalAsMetadata::getIfExists(value);
    if (!local) return nullptr;
    for (DbgVariableRecord *note : local->getAllDbgVariableRecordUsers()) {
        bool is_about =
            note->isDbgDeclare() || (note->isDbgAssign() && note->getAddress() == value);
#else
    SmallVector<DbgVariableIntrinsic *, 1> notes;
    findDbgUsers(notes, value);
    for (DbgVariableIntrinsic *note : notes) {
        bool is_about = isa<DbgDeclareInst>(note);
#if LLVM_VERSION_MAJOR >= 16
        if (auto *assignment = dyn_cast<DbgAssignIntrinsic>(note))
            is_about = assignment->getAddress() == value;
#endif
#endif
        const DIExpression *way = note->getExpression();
        if (is_about && (is_behind ? way->startsWithDeref() : !way->isComplex()))
            return note->getVariable();
    }
    return nullptr;
}

zp_debug_variable zp_llvm_variable_at(LLVMValueRef address) {
    auto *global = dyn_cast<GlobalVariable>(unwrap(address));
    if (!global) return describe_variable(local_variable(unwrap(address), false));
    SmallVector<DIGlobalVariableExpression *, 1> found;
    global->getDebugInfo(found);
    return describe_variable(found.empty() ? nullptr : found[0]->getVariable());
}

zp_debug_variable zp_llvm_variable_behind(LLVMValueRef slot) {
    return describe_variable(local_variable(unwrap(slot), true));
}

zp_gep_steps zp_llvm_gep_steps(LLVMModuleRef module, LLVMValueRef gep) {
    const DataLayout &layout = unwrap(module)->getDataLayout();
    auto *whole = unwrap<GEPOperator>(gep);
    Type *source = whole->getSourceElementType();
    zp_gep_steps steps = {wrap(source), layout.getTypeAllocSize(source), 0, 0, false, true};
    for (auto step = gep_type_begin(whole); step != gep_type_end(whole); ++step) {
        auto *index = dyn_cast<ConstantInt>(step.getOperand());
        steps.is_constant &= index != nullptr;
        if (!index) continue;
        StructType *record = step.getStructTypeOrNull();
        uint64_t count = index->getValue().sextOrTrunc(64).getZExtValue();
        uint64_t bytes = record ? uint64_t(layout.getStructLayout(record)->getElementOffset(count))
                                : count * uint64_t(layout.getTypeAllocSize(step.getIndexedType()));
        if (step != gep_type_begin(whole)) {
            steps.inner_bytes += bytes;
        } else {
            steps.outer_bytes = int64_t(bytes);
            steps.is_outer_constant = true;
        }
    }
    return steps;
}
