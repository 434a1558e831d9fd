// Checks Nap and emits IR as it parses. All that async adds is in the last part of the class.
#include "compiler.h"

#include "lexer.h"

#include <lull/AsyncBuilder.h>

#include "llvm/ADT/ScopedHashTable.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace nap {
namespace {

enum class Kind { integer, task, channel, park, waker };
constexpr std::array<std::string_view, 5> kind_names{"int", "task", "channel", "park", "waker"};
constexpr std::array<std::string_view, 22> reserved{
    "fn",    "let",  "return", "if",    "else",   "while", "print",   "yield",
    "sleep", "for",  "in",     "spawn", "await",  "drop",  "channel", "send",
    "close", "park", "waker",  "wake",  "cancel", "int"};

struct Typed {
  Value *value;
  Kind kind;
};

struct Signature {
  Function *function;
  SmallVector<Kind> kinds;
  SmallVector<StringRef> names;
};

std::string quoted(std::string_view text) { return "'" + std::string(text) + "'"; }

class Compiler {
public:
  Compiler(StringRef source, Module &module)
      : tokens(module.getName().str(), source), module(module), ir(module.getContext()),
        debug(module), file(debug.createFile(module.getName(), "")) {}

  void program() {
    debug.createCompileUnit(dwarf::DW_LANG_C, file, "nap", false, "", 0, "",
                            DICompileUnit::LineTablesOnly);
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    while (tokens.peek().kind != Token::end)
      tokens.accept("fn") ? declare() : void(tokens.take());
    for (tokens.rewind(); tokens.peek().kind != Token::end;)
      define();
    auto main = functions.find("main");
    if (main == functions.end() || !main->second.kinds.empty())
      tokens.fail(tokens.peek(), "the program needs a 'fn main()'");
    start(main->second.function);
    debug.finalize();
  }

private:
  using Variables = ScopedHashTable<StringRef, Typed>;

  const Token &name() {
    if (tokens.peek().kind != Token::word || is_contained(reserved, tokens.peek().spelling))
      tokens.fail(tokens.peek(), "expected a name");
    return tokens.take();
  }

  Type *type_of(Kind kind) { return kind == Kind::integer ? integer : ir.getPtrTy(); }
  Typed as_int(Value *value) { return {ir.CreateSExt(value, integer), Kind::integer}; }
  Typed nothing() { return {ir.getInt64(0), Kind::integer}; }

  BasicBlock *new_block() {
    return BasicBlock::Create(ir.getContext(), "", ir.GetInsertBlock()->getParent());
  }

  void locate(const Token &at) {
    ir.SetCurrentDebugLocation(DILocation::get(ir.getContext(), at.line, at.column, scope));
  }

  /// Keeps deep nesting from overflowing the parser's stack.
  SaveAndRestore<unsigned> nest() {
    if (depth == 256)
      tokens.fail(tokens.peek(), "this is nested too deeply");
    return {depth, depth + 1};
  }

  void declare() {
    const Token &at = name();
    Signature signature;
    SmallVector<Type *> types;
    for (tokens.expect("("); !tokens.accept(")");) {
      if (!types.empty())
        tokens.expect(",");
      signature.names.push_back(name().spelling);
      tokens.expect(":");
      const auto *kind = find(kind_names, tokens.peek().spelling);
      if (kind == kind_names.end())
        tokens.fail(tokens.peek(), "expected int, task, channel, park or waker");
      tokens.take();
      types.push_back(type_of(signature.kinds.emplace_back(Kind(kind - kind_names.begin()))));
    }
    signature.function =
        Function::Create(FunctionType::get(integer, types, false), Function::InternalLinkage,
                         "nap." + Twine(at.spelling), module);
    if (!functions.try_emplace(at.spelling, signature).second)
      tokens.fail(at, quoted(at.spelling) + " is already defined");
  }

  void define() {
    tokens.expect("fn");
    const Token &at = name();
    const Signature &signature = functions[at.spelling];
    while (!tokens.accept(")"))
      tokens.take();
    scope = debug.createFunction(file, at.spelling, "", file, at.line,
                                 debug.createSubroutineType(debug.getOrCreateTypeArray({})),
                                 at.line, DINode::FlagZero, DISubprogram::SPFlagDefinition);
    signature.function->setSubprogram(scope);
    ir.SetInsertPoint(BasicBlock::Create(ir.getContext(), "", signature.function));
    locate(at);
    Variables::ScopeTy parameters(variables);
    for (auto [index, argument] : enumerate(signature.function->args()))
      bind(signature.names[index], {&argument, signature.kinds[index]});
    block();
    ir.CreateRet(ir.getInt64(0));
  }

  void bind(StringRef variable, Typed initial) {
    BasicBlock &entry = ir.GetInsertBlock()->getParent()->getEntryBlock();
    Value *slot =
        IRBuilder<>(&entry, entry.begin()).CreateAlloca(type_of(initial.kind), nullptr, variable);
    ir.CreateStore(initial.value, slot);
    variables.insert(variable, {slot, initial.kind});
  }

  Typed variable() {
    const Token &at = name();
    if (!variables.count(at.spelling))
      tokens.fail(at, "unknown variable " + quoted(at.spelling));
    return variables.lookup(at.spelling);
  }

  void block() {
    auto nested = nest();
    Variables::ScopeTy locals(variables);
    for (tokens.expect("{"); !tokens.accept("}");)
      statement();
  }

  /// Runs `body` and then goes to `next` if the condition holds. Continues on the other path.
  void when(Value *condition, BasicBlock *next, function_ref<void()> body) {
    BasicBlock *yes = new_block(), *no = new_block();
    ir.CreateCondBr(condition, yes, no);
    ir.SetInsertPoint(yes);
    body();
    ir.CreateBr(next);
    ir.SetInsertPoint(no);
  }

  BasicBlock *enter(BasicBlock *next) {
    ir.CreateBr(next);
    ir.SetInsertPoint(next);
    return next;
  }

  void statement() {
    locate(tokens.peek());
    if (async_statement())
      return;
    if (tokens.accept("while")) {
      BasicBlock *head = enter(new_block());
      return when(ir.CreateIsNotNull(value_of(Kind::integer)), head, [&] { block(); });
    }
    if (tokens.accept("if")) {
      BasicBlock *after = new_block();
      when(ir.CreateIsNotNull(value_of(Kind::integer)), after, [&] { block(); });
      if (tokens.accept("else"))
        block();
      enter(after);
      return;
    }
    if (tokens.accept("let")) {
      StringRef variable = name().spelling;
      tokens.expect("=");
      bind(variable, expression());
    } else if (tokens.accept("return")) {
      ir.CreateRet(value_of(Kind::integer));
      ir.SetInsertPoint(new_block());
    } else if (tokens.accept("print")) {
      print();
    } else if (tokens.peek(1).spelling == "=") {
      Typed target = variable();
      tokens.take();
      ir.CreateStore(value_of(target.kind), target.value);
    } else {
      expression();
    }
    tokens.expect(";");
  }

  void print() {
    std::string format;
    SmallVector<Value *> arguments{nullptr};
    do {
      bool is_text = tokens.peek().kind == Token::text;
      format += is_text ? "%s " : "%lld ";
      arguments.push_back(is_text ? ir.CreateGlobalString(
                                        StringRef(tokens.take().spelling).drop_front().drop_back())
                                  : value_of(Kind::integer));
    } while (tokens.accept(","));
    format.back() = '\n';
    arguments.front() = ir.CreateGlobalString(format);
    ir.CreateCall(module.getOrInsertFunction(
                      "printf", FunctionType::get(ir.getInt32Ty(), ir.getPtrTy(), true)),
                  arguments);
  }

  Value *require(const Token &at, Typed found, Kind wanted) {
    if (found.kind != wanted)
      tokens.fail(at, "expected " + quoted(kind_names[size_t(wanted)]) + ", found " +
                          quoted(kind_names[size_t(found.kind)]));
    return found.value;
  }

  Value *value_of(Kind wanted, int loosest = 1) {
    const Token &at = tokens.peek();
    return require(at, expression(loosest), wanted);
  }

  static int tightness(std::string_view op) {
    return op == "*" ? 3 : op == "+" || op == "-" ? 2 : op == "<" || op == ">" || op == "==";
  }

  Typed expression(int loosest = 1) {
    const Token &at = tokens.peek();
    Typed result = operand();
    while (tightness(tokens.peek().spelling) >= loosest) {
      std::string_view op = tokens.take().spelling;
      Value *left = require(at, result, Kind::integer);
      Value *right = value_of(Kind::integer, tightness(op) + 1);
      result.value = ir.CreateZExt(op == "*"   ? ir.CreateMul(left, right)
                                   : op == "+" ? ir.CreateAdd(left, right)
                                   : op == "-" ? ir.CreateSub(left, right)
                                   : op == "<" ? ir.CreateICmpSLT(left, right)
                                   : op == ">" ? ir.CreateICmpSGT(left, right)
                                               : ir.CreateICmpEQ(left, right),
                                   integer);
    }
    return result;
  }

  Typed operand() {
    auto nested = nest();
    const Token &at = tokens.peek();
    locate(at);
    if (std::optional<Typed> result = async_operand())
      return *result;
    if (at.kind == Token::number) {
      int64_t number = 0;
      if (StringRef(tokens.take().spelling).getAsInteger(10, number))
        tokens.fail(at, "this is not a number of 64 bits");
      return as_int(ir.getInt64(number));
    }
    if (tokens.accept("(")) {
      Typed inner = expression();
      tokens.expect(")");
      return inner;
    }
    if (at.kind != Token::word)
      tokens.fail(at, "expected an expression");
    if (tokens.peek(1).spelling == "(") {
      const Signature &callee = function();
      return as_int(ir.CreateCall(callee.function, arguments(callee.kinds)));
    }
    auto [slot, kind] = variable();
    return {ir.CreateLoad(type_of(kind), slot), kind};
  }

  const Signature &function() {
    const Token &at = name();
    if (!functions.contains(at.spelling))
      tokens.fail(at, "unknown function " + quoted(at.spelling));
    return functions[at.spelling];
  }

  SmallVector<Value *> arguments(ArrayRef<Kind> kinds) {
    DebugLoc call = ir.getCurrentDebugLocation();
    SmallVector<Value *> values;
    tokens.expect("(");
    for (Kind kind : kinds) {
      if (!values.empty())
        tokens.expect(",");
      values.push_back(value_of(kind));
    }
    tokens.expect(")");
    ir.SetCurrentDebugLocation(call);
    return values;
  }

  Value *argument(Kind kind) { return arguments(kind).front(); }

  // ---- What async adds ----

  bool async_statement() {
    if (tokens.accept("yield")) {
      async.createYield();
    } else if (tokens.accept("sleep")) {
      async.createSleep(ir.CreateMul(value_of(Kind::integer), ir.getInt64(1'000'000)));
    } else if (tokens.peek().spelling == "spawn") {
      async.createTaskDrop(value_of(Kind::task));
    } else if (tokens.accept("for")) {
      receive_all();
      return true;
    } else {
      return false;
    }
    tokens.expect(";");
    return true;
  }

  void receive_all() {
    StringRef variable = name().spelling;
    tokens.expect("in");
    Value *channel = value_of(Kind::channel);
    BasicBlock *head = enter(new_block());
    lull::AsyncBuilder::Outcome received = async.createReceive(channel, integer);
    when(ir.CreateIsNull(received.Status), head, [&] {
      Variables::ScopeTy loop(variables);
      bind(variable, {received.Result, Kind::integer});
      block();
    });
  }

  std::optional<Typed> async_operand() {
    if (tokens.accept("spawn")) {
      const Signature &callee = function();
      return Typed{async.createSpawn(callee.function, arguments(callee.kinds)), Kind::task};
    }
    if (tokens.accept("await")) {
      const Token &at = tokens.peek();
      Typed awaited = operand();
      if (awaited.kind == Kind::park)
        return as_int(async.createParkWait(awaited.value));
      return as_int(async.createJoin(require(at, awaited, Kind::task), integer).Result);
    }
    if (tokens.accept("channel"))
      return Typed{async.createChannelNew(integer, argument(Kind::integer)), Kind::channel};
    if (tokens.accept("send")) {
      SmallVector<Value *> given = arguments({Kind::channel, Kind::integer});
      return as_int(async.createSend(given[0], given[1]));
    }
    if (tokens.accept("close"))
      return async.createChannelClose(argument(Kind::channel)), nothing();
    if (tokens.accept("cancel"))
      return async.createCancel(argument(Kind::task)), nothing();
    if (tokens.accept("park"))
      return arguments({}), Typed{async.createParkNew(), Kind::park};
    if (tokens.accept("waker"))
      return Typed{async.createParkWaker(argument(Kind::park)), Kind::waker};
    if (tokens.accept("wake"))
      return as_int(ir.CreateZExt(async.createWake(argument(Kind::waker)), integer));
    if (tokens.accept("drop"))
      return drop(), nothing();
    return std::nullopt;
  }

  void drop() {
    tokens.expect("(");
    const Token &at = tokens.peek();
    auto [handle, kind] = expression();
    tokens.expect(")");
    switch (kind) {
    case Kind::task:
      return async.createTaskDrop(handle);
    case Kind::channel:
      return async.createChannelFree(handle);
    case Kind::park:
      return async.createParkDrop(handle);
    case Kind::waker:
      return async.createWakerDrop(handle);
    case Kind::integer:
      tokens.fail(at, "expected a handle, found 'int'");
    }
  }

  /// C's `main` waits for Nap's, so Lull gives it a loop even if Nap's only spawns.
  void start(Function *entry) {
    Function *main = Function::Create(FunctionType::get(ir.getInt32Ty(), false),
                                      Function::ExternalLinkage, "main", module);
    ir.SetInsertPoint(BasicBlock::Create(ir.getContext(), "", main));
    ir.SetCurrentDebugLocation({});
    Value *task = async.createSpawn(entry, {});
    Value *result = async.createJoin(task, integer).Result;
    async.createTaskDrop(task);
    ir.CreateRet(ir.CreateTrunc(result, ir.getInt32Ty()));
  }

  Tokens tokens;
  Module &module;
  IRBuilder<> ir;
  lull::AsyncBuilder async{ir};
  Type *integer = ir.getInt64Ty();
  DIBuilder debug;
  DIFile *file;
  DISubprogram *scope = nullptr;
  StringMap<Signature> functions;
  Variables variables;
  unsigned depth = 0;
};

} // namespace

void compile(StringRef source, Module &module) { Compiler(source, module).program(); }

} // namespace nap
