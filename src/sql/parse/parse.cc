// From PostgreSQL's parse tree to syntax.h. It is read as protobuf, since the JSON form loses negative integers.
#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

#include <span>

#include "base/units.h"
#include "formats/values/characters.h"
#include "formats/values/type_names.h"
#include "sql/parse/rewrite.h"
#include "sql/parse/script.h"
#include "sql/parse/syntax.h"

#define MUSTER_LIST(message, field) std::span((message).field, (message).n_##field)

namespace muster::sql {
namespace {

using PgNode = PgQuery__Node;
using PgNodes = std::span<PgNode* const>;

constexpr size_t kLongestScript = kMiB;

class Converter {
 public:
  Converter(const std::string& script, const Rewritten& rewritten) : script_(script), rewritten_(rewritten) {}

  Statement ToStatement(const PgQuery__RawStmt& raw) {
    Place(raw.stmt_location > 0 ? raw.stmt_location + 1 : 0);
    Statement statement;
    const PgNode* query = raw.stmt;
    if (query->node_case == PG_QUERY__NODE__NODE_EXPLAIN_STMT) {
      const bool describe = Spelt(at_, "describe");
      if (!describe && query->explain_stmt->n_options > 0) throw Unsupported("an option of EXPLAIN", at_);
      statement.kind = describe ? Statement::Kind::kDescribe : Statement::Kind::kExplain;
      query = query->explain_stmt->query;
    } else if (query->node_case == PG_QUERY__NODE__NODE_COPY_STMT) {
      const PgQuery__CopyStmt& copy = *query->copy_stmt;
      if (copy.query == nullptr || copy.is_program != 0)
        throw Unsupported("any COPY but COPY (SELECT ...) TO 'file'", at_);
      statement = {.kind = Statement::Kind::kCopy, .path = *copy.filename == '\0' ? "-" : copy.filename};
      for (const PgNode* option : MUSTER_LIST(copy, options)) statement.options.push_back(ToOption(*option->def_elem));
      query = copy.query;
    }
    statement.query = ToQuery(*query);
    statement.strings = std::exchange(strings_, {});
    return statement;
  }

 private:
  // Remembered, for the nodes that have no place of their own.
  size_t Place(int32_t location) { return at_ = location < 0 ? at_ : rewritten_.Original(location); }
  bool Spelt(size_t at, std::string_view word) const {
    return EqualsIgnoringCase(std::string_view(script_).substr(at, word.size()), word);
  }
  std::string NameOf(const PgNode* node) const { return rewritten_.Name(node->string->sval); }

  std::vector<std::string> NamesOf(PgNodes nodes) const {
    std::vector<std::string> names;
    for (const PgNode* node : nodes) names.push_back(NameOf(node));
    return names;
  }

  Term ToOption(const PgQuery__DefElem& option) {
    const PgNode* value = option.arg;
    if (value != nullptr && value->node_case == PG_QUERY__NODE__NODE_LIST) {
      Term list = CallOf(std::string(kListFunction), Place(option.location));
      for (std::string& name : NamesOf(MUSTER_LIST(*value->list, items)))
        list.args.push_back({Term::Kind::kString, name, at_});
      return {Term::Kind::kNamed, LowerCase(rewritten_.Name(option.defname)), at_, {std::move(list)}};
    }
    const std::string text = value == nullptr                                  ? "true"
                             : value->node_case == PG_QUERY__NODE__NODE_STRING ? NameOf(value)
                             : value->node_case == PG_QUERY__NODE__NODE_BOOLEAN
                                 ? std::to_string(value->boolean->boolval)
                             : value->node_case == PG_QUERY__NODE__NODE_INTEGER ? std::to_string(value->integer->ival)
                                                                                : "";
    return {Term::Kind::kNamed,
            LowerCase(rewritten_.Name(option.defname)),
            Place(option.location),
            {{Term::Kind::kString, text, at_}}};
  }

  Query ToQuery(const PgNode& node) {
    if (node.node_case != PG_QUERY__NODE__NODE_SELECT_STMT) throw Unsupported("a statement that changes data", at_);
    return ToQuery(*node.select_stmt);
  }

  Query ToQuery(const PgQuery__SelectStmt& select) {
    Query query;
    for (const PgNode* node : select.with_clause == nullptr ? PgNodes() : MUSTER_LIST(*select.with_clause, ctes)) {
      const PgQuery__CommonTableExpr& table = *node->common_table_expr;
      Place(table.location);
      query.with.emplace_back(Alias{rewritten_.Name(table.ctename), NamesOf(MUSTER_LIST(table, aliascolnames))},
                              std::make_shared<Query>(ToQuery(*table.ctequery)));
    }
    const PgNodes outer_windows = std::exchange(windows_, MUSTER_LIST(select, window_clause));
    if (select.larg != nullptr) {
      AddBranch(query, ToQuery(*select.larg));
      AddBranch(query, ToQuery(*select.rarg));
    } else if (select.n_values_lists > 0) {
      for (const PgNode* row : MUSTER_LIST(select, values_lists)) {
        Query& branch = query.branches.emplace_back();
        for (Term& value : ToTerms(MUSTER_LIST(*row->list, items))) {
          branch.select.push_back({std::move(value), "col" + std::to_string(branch.select.size())});
        }
        branch.at = at_;
      }
    } else {
      AddSelect(query, select);
    }
    if (!query.branches.empty()) query.at = query.branches.front().at;
    query.order = ToOrder(MUSTER_LIST(select, sort_clause));
    if (select.limit_count != nullptr) query.limit = ToTerm(select.limit_count);
    if (select.limit_offset != nullptr) query.offset = ToTerm(select.limit_offset);
    if (select.n_locking_clause > 0) throw Unsupported("locking", at_);
    windows_ = outer_windows;
    return query;
  }

  static void AddBranch(Query& query, Query branch) {
    if (branch.branches.empty() || !branch.with.empty() || !branch.order.empty() || branch.limit || branch.offset) {
      return query.branches.push_back(std::move(branch));
    }
    std::ranges::move(branch.branches, std::back_inserter(query.branches));
  }

  void AddSelect(Query& query, const PgQuery__SelectStmt& select) {
    query.distinct = select.n_distinct_clause > 0;
    for (const PgNode* node : MUSTER_LIST(select, target_list)) {
      const PgQuery__ResTarget& target = *node->res_target;
      Place(target.location);
      query.select.push_back({ToTerm(target.val)});
      if (*target.name != '\0') query.select.back().alias = rewritten_.Name(target.name);
    }
    if (query.select.empty()) throw Refusal{"SELECT needs something to select", at_};
    query.at = query.select.front().term.at;
    for (const PgNode* node : MUSTER_LIST(select, from_clause)) {
      FromItem item = ToFromItem(*node);
      if (query.from)
        item = {FromItem::Kind::kInnerJoin,
                {Term::Kind::kBool, "true", at_},
                {},
                false,
                {std::move(*query.from), std::move(item)}};
      query.from = std::move(item);
    }
    if (select.where_clause != nullptr) query.where = ToTerm(select.where_clause);
    for (const PgNode* key : MUSTER_LIST(select, group_clause)) {
      const bool bracketed = key->node_case == PG_QUERY__NODE__NODE_ROW_EXPR;
      std::ranges::move(bracketed ? ToTerms(MUSTER_LIST(*key->row_expr, args)) : std::vector{ToTerm(key)},
                        std::back_inserter(query.group));
    }
    if (select.having_clause != nullptr) query.having = ToTerm(select.having_clause);
  }

  Alias ToAlias(const PgQuery__Alias* alias) const {
    return alias == nullptr ? Alias()
                            : Alias{rewritten_.Name(alias->aliasname), NamesOf(MUSTER_LIST(*alias, colnames))};
  }

  FromItem ToFromItem(const PgNode& node) {
    switch (node.node_case) {
      case PG_QUERY__NODE__NODE_RANGE_VAR: {
        const PgQuery__RangeVar& table = *node.range_var;
        std::string name = rewritten_.Name(table.relname);
        for (const char* part : {table.schemaname, table.catalogname})
          name.insert(0, *part == '\0' ? "" : rewritten_.Name(part) + ".");
        strings_.push_back(name);
        return {.term = {Term::Kind::kName, name, Place(table.location)}, .alias = ToAlias(table.alias)};
      }
      case PG_QUERY__NODE__NODE_RANGE_SUBSELECT:
        return {.term = ToSubquery(*node.range_subselect->subquery), .alias = ToAlias(node.range_subselect->alias)};
      case PG_QUERY__NODE__NODE_RANGE_FUNCTION: {
        const PgQuery__RangeFunction& function = *node.range_function;
        if (function.is_rowsfrom != 0 || function.n_coldeflist > 0)
          throw Unsupported("ROWS FROM, or a list of column types,", at_);
        return {.term = ToTerm(function.functions[0]->list->items[0]),
                .alias = ToAlias(function.alias),
                .with_ordinality = function.ordinality != 0};
      }
      case PG_QUERY__NODE__NODE_JOIN_EXPR: {
        const PgQuery__JoinExpr& join = *node.join_expr;
        FromItem item{join.jointype == PG_QUERY__JOIN_TYPE__JOIN_LEFT ? FromItem::Kind::kLeftJoin
                                                                      : FromItem::Kind::kInnerJoin};
        item.sides.push_back(ToFromItem(*join.larg));
        item.sides.push_back(ToFromItem(*join.rarg));
        if (join.alias != nullptr || join.join_using_alias != nullptr) throw Unsupported("an alias for a join", at_);
        item.term = join.quals != nullptr ? ToTerm(join.quals) : Term{Term::Kind::kBool, "true", at_};
        item.using_columns = NamesOf(MUSTER_LIST(join, using_clause));
        return item;
      }
      default: throw Unsupported("this kind of table", at_);
    }
  }

  Term ToSubquery(const PgNode& node) {
    const auto query = std::make_shared<Query>(ToQuery(node));
    return {.kind = Term::Kind::kQuery, .at = query->at, .query = query};
  }

  std::vector<Ordering> ToOrder(PgNodes nodes) {
    std::vector<Ordering> order;
    for (const PgNode* node : nodes) {
      const PgQuery__SortBy& by = *node->sort_by;
      order.push_back({ToTerm(by.node), by.sortby_dir == PG_QUERY__SORT_BY_DIR__SORTBY_DESC,
                       by.sortby_nulls == PG_QUERY__SORT_BY_NULLS__SORTBY_NULLS_FIRST});
      if (by.n_use_op > 0) throw Unsupported("ORDER BY ... USING", at_);
    }
    return order;
  }

  std::vector<Term> ToTerms(PgNodes nodes) {
    std::vector<Term> terms;
    for (const PgNode* node : nodes) terms.push_back(ToTerm(node));
    return terms;
  }

  // Moves its arguments, which a braced list would copy.
  template <class... Terms>
  static Term CallOf(std::string name, size_t at, Terms... args) {
    Term call{Term::Kind::kCall, std::move(name), at};
    (call.args.push_back(std::move(args)), ...);
    return call;
  }
  static Term NotIf(bool negated, Term term) {
    const size_t at = term.at;
    return negated ? CallOf("not", at, std::move(term)) : std::move(term);
  }

  Term ToTerm(const PgNode* node) {
    switch (node->node_case) {
      case PG_QUERY__NODE__NODE_A_CONST: return ToLiteral(*node->a_const);
      case PG_QUERY__NODE__NODE_COLUMN_REF: {
        const PgNodes parts = MUSTER_LIST(*node->column_ref, fields);
        Place(node->column_ref->location);
        if (parts[0]->node_case == PG_QUERY__NODE__NODE_A_STAR) return {Term::Kind::kStar, "", at_};
        const std::string name = NameOf(parts[0]);
        if (name.starts_with(kLiteralsMarker)) return {Term::Kind::kLiterals, name.substr(kLiteralsMarker.size()), at_};
        return ToPath({Term::Kind::kName, name, at_}, parts.subspan(1));
      }
      case PG_QUERY__NODE__NODE_A_INDIRECTION:
        return ToPath(ToTerm(node->a_indirection->arg), MUSTER_LIST(*node->a_indirection, indirection));
      case PG_QUERY__NODE__NODE_A_EXPR: return ToOperation(*node->a_expr);
      case PG_QUERY__NODE__NODE_FUNC_CALL: return ToCall(*node->func_call);
      case PG_QUERY__NODE__NODE_TYPE_CAST: return ToCast(*node->type_cast);
      case PG_QUERY__NODE__NODE_CASE_EXPR: return ToCase(*node->case_expr);
      case PG_QUERY__NODE__NODE_BOOLEAN_TEST: return ToTruthTest(*node->boolean_test);
      case PG_QUERY__NODE__NODE_SUB_LINK: {
        const PgQuery__SubLink& link = *node->sub_link;
        Place(link.location);
        if (link.sub_link_type == PG_QUERY__SUB_LINK_TYPE__ALL_SUBLINK) throw Unsupported("ALL", at_);
        Term term = ToSubquery(*link.subselect);
        if (link.testexpr != nullptr) term.args.push_back(ToTerm(link.testexpr));
        return term;
      }
      case PG_QUERY__NODE__NODE_BOOL_EXPR: {
        constexpr std::array kNames = {"", "and", "or", "not"};
        return {Term::Kind::kCall, kNames[node->bool_expr->boolop], Place(node->bool_expr->location),
                ToTerms(MUSTER_LIST(*node->bool_expr, args))};
      }
      case PG_QUERY__NODE__NODE_NULL_TEST: {
        const size_t at = Place(node->null_test->location);
        return NotIf(node->null_test->nulltesttype == PG_QUERY__NULL_TEST_TYPE__IS_NOT_NULL,
                     CallOf("is null", at, ToTerm(node->null_test->arg)));
      }
      case PG_QUERY__NODE__NODE_COALESCE_EXPR:
        return {Term::Kind::kCall, "coalesce", Place(node->coalesce_expr->location),
                ToTerms(MUSTER_LIST(*node->coalesce_expr, args))};
      case PG_QUERY__NODE__NODE_MIN_MAX_EXPR:
        return {Term::Kind::kCall, node->min_max_expr->op == PG_QUERY__MIN_MAX_OP__IS_GREATEST ? "greatest" : "least",
                Place(node->min_max_expr->location), ToTerms(MUSTER_LIST(*node->min_max_expr, args))};
      case PG_QUERY__NODE__NODE_NAMED_ARG_EXPR:
        return {Term::Kind::kNamed,
                LowerCase(rewritten_.Name(node->named_arg_expr->name)),
                Place(node->named_arg_expr->location),
                {ToTerm(node->named_arg_expr->arg)}};
      case PG_QUERY__NODE__NODE_ROW_EXPR: throw Unsupported("a row of values", Place(node->row_expr->location));
      case PG_QUERY__NODE__NODE_PARAM_REF: throw Unsupported("a parameter", Place(node->param_ref->location));
      default: throw Unsupported("this kind of expression", at_);
    }
  }

  Term ToLiteral(const PgQuery__AConst& literal) {
    using enum Term::Kind;
    Place(literal.location);
    if (literal.isnull != 0) return {kNull, "", at_};
    switch (literal.val_case) {
      case PG_QUERY__A__CONST__VAL_IVAL: return {kNumber, std::to_string(literal.ival->ival), at_};
      case PG_QUERY__A__CONST__VAL_FVAL: return {kNumber, literal.fval->fval, at_};
      case PG_QUERY__A__CONST__VAL_BOOLVAL: return {kBool, literal.boolval->boolval != 0 ? "true" : "false", at_};
      case PG_QUERY__A__CONST__VAL_SVAL: return {kString, strings_.emplace_back(literal.sval->sval), at_};
      default: throw Unsupported("a bit string", at_);
    }
  }

  Term ToPath(Term term, PgNodes steps) {
    const size_t at = term.at;
    for (const PgNode* step : steps) {
      if (step->node_case == PG_QUERY__NODE__NODE_A_INDICES) {
        if (step->a_indices->is_slice != 0) throw Unsupported("a slice", at);
        term = CallOf("[]", at, std::move(term), ToTerm(step->a_indices->uidx));
      } else if (step->node_case == PG_QUERY__NODE__NODE_STRING) {
        term = CallOf(NameOf(step), at, std::move(term));
        term.kind = Term::Kind::kField;
      } else if (term.kind == Term::Kind::kName) {
        term.kind = Term::Kind::kStar;
      } else {
        throw Unsupported("* after a path", at);
      }
    }
    return term;
  }

  Term ToOperation(const PgQuery__AExpr& operation) {
    const size_t at = Place(operation.location);
    const std::string symbol = operation.name[operation.n_name - 1]->string->sval;
    Term call{Term::Kind::kCall, Spelt(at, "//") ? "//" : symbol, at};
    if (operation.lexpr != nullptr) call.args.push_back(ToTerm(operation.lexpr));
    const PgNode* right = operation.rexpr;
    const bool escaped = right->node_case == PG_QUERY__NODE__NODE_FUNC_CALL && right->func_call->n_funcname == 2 &&
                         NameOf(right->func_call->funcname[1]) == "like_escape";
    std::ranges::move(escaped                                         ? ToTerms(MUSTER_LIST(*right->func_call, args))
                      : right->node_case == PG_QUERY__NODE__NODE_LIST ? ToTerms(MUSTER_LIST(*right->list, items))
                                                                      : ToTerms({&operation.rexpr, 1}),
                      std::back_inserter(call.args));
    const auto named = [&](std::string name, bool negated) {
      call.text = std::move(name);
      return NotIf(negated, std::move(call));
    };
    switch (operation.kind) {
      case PG_QUERY__A__EXPR__KIND__AEXPR_OP: return symbol == "!~" ? named("~", true) : call;
      case PG_QUERY__A__EXPR__KIND__AEXPR_DISTINCT: return named("is not distinct from", true);
      case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_DISTINCT: return named("is not distinct from", false);
      case PG_QUERY__A__EXPR__KIND__AEXPR_NULLIF: return named("nullif", false);
      case PG_QUERY__A__EXPR__KIND__AEXPR_IN: return named("in", symbol == "<>");
      case PG_QUERY__A__EXPR__KIND__AEXPR_LIKE: return named("like", symbol[0] == '!');
      case PG_QUERY__A__EXPR__KIND__AEXPR_ILIKE: return named("ilike", symbol[0] == '!');
      case PG_QUERY__A__EXPR__KIND__AEXPR_BETWEEN: return named("between", false);
      case PG_QUERY__A__EXPR__KIND__AEXPR_NOT_BETWEEN: return named("between", true);
      case PG_QUERY__A__EXPR__KIND__AEXPR_OP_ALL: throw Unsupported("ALL", at);
      default: throw Unsupported(symbol, at);
    }
  }

  Term ToTruthTest(const PgQuery__BooleanTest& test) {
    const size_t at = Place(test.location);
    const int which = test.booltesttype - PG_QUERY__BOOL_TEST_TYPE__IS_TRUE;  // True, false, unknown; each, then not.
    Term truth{which >= 4 ? Term::Kind::kNull : Term::Kind::kBool, which < 2 ? "true" : "false", at};
    return NotIf(which % 2 == 1, CallOf("is not distinct from", at, ToTerm(test.arg), std::move(truth)));
  }

  Term ToCast(const PgQuery__TypeCast& cast) {
    const PgQuery__TypeName& type = *cast.type_name;
    const size_t at = Place(cast.location < 0 ? type.location : cast.location);
    std::string name = NameOf(type.names[type.n_names - 1]);
    if (name == "numeric" && type.n_typmods > 0) {
      name += "(" + ToTerm(type.typmods[0]).text + (type.n_typmods > 1 ? "," + ToTerm(type.typmods[1]).text : "") + ")";
    }
    if (Spelt(Place(type.location), "float") && !Spelt(at_, "float8") && type.n_typmods == 0 && name == "float8")
      name = "float";
    for (size_t level = 0; level < type.n_array_bounds; ++level) name += "[]";
    try {
      name = muster::NameOf(ParseType(name));
    } catch (const Error& error) {
      throw Refusal{error.what(), at_};
    }
    Term term = CallOf(std::move(name), at, ToTerm(cast.arg));
    if (term.text == "TIMESTAMP" && type.n_typmods > 0) term.args.push_back(ToTerm(type.typmods[0]));
    term.kind = Spelt(at, "try_cast") ? Term::Kind::kTryCast : Term::Kind::kCast;
    return term;
  }

  Term ToCase(const PgQuery__CaseExpr& choice) {
    Term term = CallOf(choice.arg != nullptr ? "case of" : "case", Place(choice.location));
    if (choice.arg != nullptr) term.args.push_back(ToTerm(choice.arg));
    for (const PgNode* branch : MUSTER_LIST(choice, args)) {
      term.args.push_back(ToTerm(branch->case_when->expr));
      term.args.push_back(ToTerm(branch->case_when->result));
    }
    term.args.push_back(choice.defresult != nullptr ? ToTerm(choice.defresult) : Term{.at = at_});
    return term;
  }

  Term ToCall(const PgQuery__FuncCall& call) {
    const std::string name = NameOf(call.funcname[call.n_funcname - 1]);
    Term term = CallOf(LowerCase(name), Place(call.location));
    if (name.empty() || (call.n_funcname > 1 && NameOf(call.funcname[0]) != "pg_catalog")) {
      throw Unsupported("calling a function after a dot", at_);
    }
    term.args = ToTerms(MUSTER_LIST(call, args));
    if (name == "extract") term.args[0].text = rewritten_.Name(term.args[0].text);
    term.distinct = call.agg_distinct != 0;
    term.order = ToOrder(MUSTER_LIST(call, agg_order));
    if (call.agg_filter != nullptr) term.filter = std::make_shared<Term>(ToTerm(call.agg_filter));
    if (call.over != nullptr) term.over = std::make_shared<WindowClause>(ToWindow(*call.over, windows_, true));
    return term;
  }

  // `named` are the windows that it may build on.
  WindowClause ToWindow(const PgQuery__WindowDef& window, PgNodes named, bool after_over) {
    const size_t at = Place(window.location);
    WindowClause clause;
    if (const char* base = after_over && *window.name != '\0' ? window.name : window.refname; *base != '\0') {
      const auto found = std::ranges::find_if(named, [&](const PgNode* node) {
        return EqualsIgnoringCase(rewritten_.Name(node->window_def->name), rewritten_.Name(base));
      });
      if (found == named.end()) throw Refusal{"there is no window " + Excerpt(rewritten_.Name(base)), at};
      clause = ToWindow(*(*found)->window_def, {named.begin(), found}, false);
    }
    if (window.n_partition_clause > 0) clause.partition = ToTerms(MUSTER_LIST(window, partition_clause));
    if (window.n_order_clause > 0) clause.order = ToOrder(MUSTER_LIST(window, order_clause));
    // PostgreSQL's FRAMEOPTION_ bits.
    constexpr int kGiven = 0x1;
    constexpr int kRows = 0x4;
    constexpr int kFromStart = 0x20;
    const int bounds = window.frame_options & ~0x1F;
    if ((window.frame_options & kGiven) == 0) return clause;
    if (bounds == (kFromStart | 0x100)) {
      clause.frame = WindowClause::Frame::kPartition;
    } else if (bounds == (kFromStart | 0x400)) {
      clause.frame =
          (window.frame_options & kRows) != 0 ? WindowClause::Frame::kUpToRow : WindowClause::Frame::kUpToPeers;
    } else {
      throw Unsupported("a window frame other than from UNBOUNDED PRECEDING to CURRENT ROW or UNBOUNDED FOLLOWING", at);
    }
    return clause;
  }

  const std::string& script_;
  const Rewritten& rewritten_;
  size_t at_ = 0;
  PgNodes windows_;
  std::vector<std::string> strings_;
};

}  // namespace

std::vector<Statement> Parse(const std::string& script) {
  if (script.size() > kLongestScript) throw Refusal{"the script is over 1 MiB, the limit"};
  if (const size_t bad = std::min(ValidUtf8Bytes(script), script.find('\0')); bad < script.size()) {
    throw Refusal{"the script is not UTF-8 text at byte " + std::to_string(bad)};
  }
  const Rewritten rewritten = Rewrite(script);
  const PgQueryProtobufParseResult parsed = pg_query_parse_protobuf(rewritten.text.c_str());
  const std::shared_ptr<void> free_parsed(nullptr, [&](void*) { pg_query_free_protobuf_parse_result(parsed); });
  if (parsed.error != nullptr) {
    // The message would quote the rewritten token.
    const std::string_view message = parsed.error->message;
    throw Refusal{std::string(message.substr(0, message.find(" at or near"))),
                  rewritten.Original(BytesOfCharacters(rewritten.text, parsed.error->cursorpos - 1))};
  }
  const std::shared_ptr<PgQuery__ParseResult> tree(
      pg_query__parse_result__unpack(nullptr, parsed.parse_tree.len,
                                     reinterpret_cast<const uint8_t*>(parsed.parse_tree.data)),
      [](PgQuery__ParseResult* unpacked) { pg_query__parse_result__free_unpacked(unpacked, nullptr); });
  Converter converter(script, rewritten);
  std::vector<Statement> statements;
  for (const PgQuery__RawStmt* raw : MUSTER_LIST(*tree, stmts)) statements.push_back(converter.ToStatement(*raw));
  if (statements.empty()) throw Refusal{"there is no statement to run"};
  return statements;
}

}  // namespace muster::sql
