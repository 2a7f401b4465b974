// The dialect, for Bison. A location is the number of a token. The actions call builder.h, and tokens.cc says which
// words make each token.
%require "3.8"
%language "c++"
%expect 0
%define api.namespace {muster::sql}
%define api.parser.class {Parser}
%define api.value.type variant
%define api.value.automove
%define api.location.type {size_t}
%define parse.error custom
%define parse.lac full
%locations
%param {Builder& in}

%code requires {
#include "sql/parse/builder.h"

#define YYLLOC_DEFAULT(result, parts, count) (result) = YYRHSLOC(parts, (count) > 0 ? 1 : 0)
}

%code {
namespace muster::sql {

static int yylex(Parser::value_type*, size_t* location, Builder& in) { return in.NextToken(*location); }

template <class List, class Item>
static List With(List list, Item item) {
  list.push_back(std::move(item));
  return list;
}

template <class T>
static std::shared_ptr<T> Shared(T value) {
  return std::make_shared<T>(std::move(value));
}

}  // namespace muster::sql
}

%token NAME "a name" NUMBER "a number" STRING "a string" PARAMETER LITERALS TYPE "a type" UNSUPPORTED
%token ALL ANY ARRAY AS CASE CAST COPY CREATE DESCRIBE DIRECTION "DESC" DISTINCT DISTINCT_ON "DISTINCT ON" DROP ELSE END
%token EXPLAIN EXPLAIN_ANALYZE FETCH_FIRST FILTER FOR FRAME_DIRECTION "PRECEDING or FOLLOWING" FRAME_END "CURRENT ROW"
%token FRAME_UNIT "ROWS" FROM GROUP_BY "GROUP BY" GROUPING_SETS HAVING INTERVAL INTO LAMBDA LATERAL LIMIT MAP NAMING
%token NULL_TREATMENT NULL_VALUE NULLS_ORDER OFFSET ON ORDER_BY "ORDER BY" OVER PARTITION_BY "PARTITION BY" PIVOT
%token PIVOT_TABLE PRAGMA QUALIFY QUERY_BRACKET "a subquery" REPEATABLE ROWS_ONLY "ROWS ONLY" SELECT STAR STAR_CHANGE
%token SUMMARIZE TABLESAMPLE THEN TIME_UNIT "a unit of time" TO TRIM_SIDE TRUTH UNPIVOT UNPIVOT_TABLE USING USING_SAMPLE
%token VALUES WHEN WHERE WINDOW WITH WITH_ORDINALITY WITHIN_GROUP

%left UNION
%left INTERSECT
%left JOIN PLAIN_JOIN
%precedence LAMBDA
%left OR
%left AND
%precedence NOT
%left IS_TEST IS_DISTINCT_FROM
%nonassoc COMPARISON
%left BETWEEN BETWEEN_AND IN IN_BRACKETS LIKE
%precedence ESCAPE
%left OPERATOR
%left '+' '-'
%left '*' '/' '%'
%left '^'
%left AT_TIME_ZONE
%precedence SIGN
%precedence CAST_SIGN

%type <Statement> statement
%type <QueryPointer> query set_operand simple_query clauses subquery described ending limits
%type <std::vector<WithTable>> with_tables
%type <WithTable> with_table
%type <FromItem> from_list table single_table aliased_table bare_table named_table
%type <std::shared_ptr<PivotClause>> pivot unpivot unpivot_names
%type <std::shared_ptr<SampleClause>> sample sample_size
%type <Alias> alias table_name
%type <std::vector<std::string>> names column_names one_or_more_names
%type <std::string> label dotted_name
%type <std::vector<SelectItem>> select_list items pivot_aggregates
%type <SelectItem> select_item item
%type <std::optional<Terms>> pivot_groups
%type <Term> expr operand primary literal call plain_call argument star star_change key group_key copy_option
%type <Term> option_value copy_target otherwise slice_end
%type <Terms> exprs expr_list arguments argument_list fields whens group_keys copy_options option_list bare_options
%type <Terms> option_values
%type <std::vector<Terms>> rows
%type <std::vector<Ordering>> order orderings
%type <Ordering> ordering directed
%type <std::shared_ptr<WindowClause>> window over window_base window_partition
%type <std::vector<std::pair<std::string, WindowClause>>> named_windows
%type <std::optional<FrameClause>> frame
%type <FrameClause::Bound> frame_bound
%type <std::shared_ptr<Term>> filter

%%

script: statement_or_none | script ';' statement_or_none;
statement_or_none: %empty | statement { in.Add($1, @1); };

statement:
  query                                              { $$ = {.query = $1}; }
| EXPLAIN query                                      { $$ = {.kind = Statement::Kind::kExplain, .query = $2}; }
| EXPLAIN_ANALYZE query                              { $$ = {.kind = Statement::Kind::kExplainAnalyze, .query = $2}; }
| COPY subquery TO copy_target copy_options          { $$ = Builder::Copy($2, $4, $5); }
| COPY named_table TO copy_target copy_options       { $$ = Builder::Copy(Builder::AllOf($2), $4, $5); }
| CREATE table_name AS query                         { $$ = in.Definition(@1, $2, $4); }
| DROP NAME                                          { $$ = in.Definition(@1, {in.Name(@2)}, nullptr); }
| PRAGMA NAME                                        { $$ = {.kind = Statement::Kind::kPragma, .name = {in.Words(@2)}}; }
;

copy_target: STRING { $$ = in.Literal(@1); } | PARAMETER { $$ = in.Literal(@1); } | NAME { $$ = in.Stdout(@1); };
copy_options:
  with_or_none '(' option_list ')'                   { $$ = $3; }
| with_or_none bare_options                          { $$ = $2; }
;
with_or_none: %empty | WITH;
option_list: copy_option { $$ = TermsOf($1); } | option_list ',' copy_option { $$ = With($1, $3); };
copy_option:
  NAME                                               { $$ = in.Option(@1, {Term::Kind::kString, "true", in.At(@1)}); }
| NAME option_value                                  { $$ = in.Option(@1, $2); }
| NAME '(' option_values ')'                         { $$ = in.Option(@1, CallOf(kListFunction, in.At(@1), $3)); }
;
option_value:
  NAME                                               { $$ = {Term::Kind::kString, in.Name(@1), in.At(@1)}; }
| NUMBER                                             { $$ = in.Literal(@1); $$.kind = Term::Kind::kString; }
| STRING                                             { $$ = in.Literal(@1); }
| PARAMETER                                          { $$ = in.Literal(@1); }
;
option_values: option_value { $$ = TermsOf($1); } | option_values ',' option_value { $$ = With($1, $3); };
// As in PostgreSQL: CSV HEADER DELIMITER ';'
bare_options:
  %empty                                             {}
| bare_options NAME                                  { $$ = With($1, in.BareOption(@2)); }
| bare_options NAME as_or_none STRING                { $$ = With($1, in.Option(@2, in.Literal(@4))); }
;
as_or_none: %empty | AS;

// Queries

query:
  set_operand ending                                 { $$ = Builder::Merge($1, $2); }
| WITH with_tables set_operand ending                { $$ = in.WithTables(@1, $2, Builder::Merge($3, $4)); }
| DESCRIBE described                                 { $$ = in.Description(FromItem::Kind::kDescribe, $2); }
| SUMMARIZE described                                { $$ = in.Description(FromItem::Kind::kSummarize, $2); }
;
described: query { $$ = $1; } | named_table { $$ = Builder::AllOf($1); };
subquery: QUERY_BRACKET query ')' { $$ = $2; };

with_tables: with_table { $$ = {$1}; } | with_tables ',' with_table { $$ = With($1, $3); };
with_table: table_name AS subquery { $$ = {$1, $3}; };
table_name: NAME column_names { $$ = {in.Name(@1), $2}; };
column_names: %empty {} | '(' names ')' { $$ = $2; };
names: NAME { $$ = {in.Name(@1)}; } | names ',' NAME { $$ = With($1, in.Name(@3)); };

set_operand:
  simple_query                                       { $$ = $1; }
| subquery                                           { $$ = $1; }
| set_operand UNION set_operand                      { $$ = in.SetOperation($1, @2, $3); }
| set_operand INTERSECT set_operand                  { $$ = in.SetOperation($1, @2, $3); }
;

simple_query:
  clauses                                            { $$ = in.Select($1, @1); }
| VALUES rows                                        { $$ = Shared(Query{.at = in.At(@2), .rows = $2}); }
| PIVOT single_table pivot                           { $$ = Builder::AllOf(in.Reshape(FromItem::Kind::kPivot, @1, $2, $3)); }
| UNPIVOT single_table unpivot                       { $$ = Builder::AllOf(in.Reshape(FromItem::Kind::kUnpivot, @1, $2, $3)); }
;
rows: '(' exprs ')' { $$.push_back($2); } | rows ',' '(' exprs ')' { $$ = With($1, $4); };

// After SELECT or FROM, clauses may come in any order.
clauses:
  start select                                       { $$ = in.Current(); }
| start from                                         { $$ = in.Current(); }
| clauses select                                     { $$ = $1; }
| clauses from                                       { $$ = $1; }
| clauses WHERE expr                                 { $$ = $1; in.Once($$->where, Shared($3), @2); }
| clauses GROUP_BY group_keys comma                  { $$ = $1; in.Once($$->group, $3, @2); }
| clauses GROUP_BY ALL                               { $$ = $1; in.Once($$->group, TermsOf(in.All(@3)), @2); }
| clauses HAVING expr                                { $$ = $1; in.Once($$->having, Shared($3), @2); }
| clauses WINDOW named_windows                       { $$ = $1; in.Once($$->windows, $3, @2); }
| clauses QUALIFY expr                               { $$ = $1; in.Once($$->qualify, Shared($3), @2); }
| clauses USING_SAMPLE sample                        { $$ = $1; in.Once($$->sample, $3, @2); }
;
start: %empty { in.BeginSelect(); };
select:
  SELECT all_or_none select_list comma               { in.Once(in.Current()->select, $3, @1); }
| SELECT DISTINCT select_list comma                  { in.Once(in.Current()->select, $3, @1); in.Current()->distinct = true; }
| SELECT DISTINCT_ON '(' exprs ')' select_list comma { in.Once(in.Current()->select, $6, @1); in.Current()->distinct_on = $4; }
;
from: FROM from_list { in.Once(in.Current()->from, $2, @1); };
all_or_none: %empty | ALL;
comma: %empty | ',';

select_list: select_item { $$.push_back($1); } | select_list ',' select_item { $$ = With($1, $3); };
select_item: item { $$ = $1; } | expr NAME { $$ = {$1, in.Name(@2)}; };
item: expr { $$ = {$1}; } | expr AS label { $$ = {$1, $3}; };
items: item { $$.push_back($1); } | items ',' item { $$ = With($1, $3); };
label: NAME { $$ = in.Name(@1); } | STRING { $$ = in.Name(@1); };

group_keys: group_key { $$ = TermsOf($1); } | group_keys ',' group_key { $$ = With($1, $3); };
group_key: expr { $$ = $1; } | GROUPING_SETS '(' group_keys ')' { $$ = CallOf("grouping sets", in.At(@1), $3); };

named_windows:
  NAME AS window                                     { $$.emplace_back(in.Name(@1), std::move(*$3)); }
| named_windows ',' NAME AS window                   { $$ = With($1, std::pair(in.Name(@3), std::move(*$5))); }
;

ending: order limits { $$ = $2; $$->order = $1; };
order:
  %empty                                             {}
| ORDER_BY orderings                                 { $$ = $2; }
;
orderings: ordering { $$.push_back($1); } | orderings ',' ordering { $$ = With($1, $3); };
ordering: directed { $$ = $1; } | directed NULLS_ORDER { $$ = $1; $$.nulls_first = in.Has(@2, "first"); };
directed: key { $$ = {$1}; } | key DIRECTION { $$ = {$1, in.Has(@2, "desc")}; };
key: expr { $$ = $1; } | ALL { $$ = in.All(@1); };
limits:
  %empty                                             { $$ = Shared(Query()); }
| limits LIMIT expr                                  { $$ = $1; in.Once($$->limit, Shared($3), @2); }
| limits LIMIT ALL                                   { $$ = $1; }
| limits OFFSET expr                                 { $$ = $1; in.Once($$->offset, Shared($3), @2); }
| limits OFFSET expr NAME                            { $$ = $1; in.Once($$->offset, Shared($3), @2); in.Expect(@4, "rows row"); }
| limits FETCH_FIRST expr ROWS_ONLY                  { $$ = $1; in.Once($$->limit, Shared($3), @2); }
| limits FETCH_FIRST ROWS_ONLY                       { $$ = $1; in.Once($$->limit, Shared(Term{Term::Kind::kNumber, "1"}), @2); }
;

// Tables

from_list: table { $$ = $1; } | from_list ',' table { $$ = in.Join($1, @2, $3); };
table:
  single_table                                       { $$ = $1; }
| table PLAIN_JOIN single_table                      { $$ = in.Join($1, @2, $3); }
| table JOIN table ON expr                           { $$ = in.Join($1, @2, $3); $$.term = $5; }
| table JOIN table USING '(' names ')'               { $$ = in.Join($1, @2, $3); $$.using_columns = $6; }
;
single_table: aliased_table { $$ = $1; } | aliased_table TABLESAMPLE sample { $$ = $1; $$.sample = $3; };
aliased_table: bare_table { $$ = $1; } | bare_table alias { $$ = in.Aliased($1, $2); };
alias: table_name { $$ = $1; } | AS table_name { $$ = $2; };
bare_table:
  named_table                                        { $$ = $1; }
| named_table WITH_ORDINALITY                        { $$ = $1; $$.with_ordinality = true; }
| LATERAL named_table                                { $$ = $2; }
| LATERAL named_table WITH_ORDINALITY                { $$ = $2; $$.with_ordinality = true; }
| subquery                                           { $$ = {.term = Builder::Subquery($1)}; }
| LATERAL subquery                                   { $$ = {.term = Builder::Subquery($2)}; }
| '(' table ')'                                      { $$ = $2; }
| aliased_table PIVOT_TABLE '(' items FOR items pivot_groups ')' {
    $$ = in.Reshape(FromItem::Kind::kPivot, @2, $1, Shared(PivotClause{$6, $4, $7}));
  }
| aliased_table UNPIVOT_TABLE '(' one_or_more_names FOR NAME IN_BRACKETS '(' items ')' ')' {
    const auto clause = Shared(PivotClause{$9, {}, {}, in.Name(@6), $4, in.Has(@2, "include")});
    $$ = in.Reshape(FromItem::Kind::kUnpivot, @2, $1, clause);
  }
;
named_table:
  dotted_name                                        { $$ = {.term = {Term::Kind::kName, $1, in.At(@1)}}; in.NotePath($$.term.text); }
| STRING                                             { $$ = {.term = CallOf(kReadAnything, in.At(@1), TermsOf(in.Literal(@1)))}; }
| PARAMETER                                          { $$ = {.term = CallOf(kReadAnything, in.At(@1), TermsOf(in.Literal(@1)))}; }
| NAME '(' arguments ')'                             { $$ = {.term = in.Call(@1, $3)}; }
| NAME subquery                                      { $$ = {.term = in.Call(@1, TermsOf(Builder::Subquery($2)))}; }
;
dotted_name: NAME { $$ = in.Name(@1); } | dotted_name '.' NAME { $$ = $1 + "." + in.Name(@3); };

pivot:
  ON items pivot_aggregates pivot_groups             { $$ = Shared(PivotClause{$2, $3, $4}); }
| USING items pivot_groups                           { $$ = Shared(PivotClause{{}, $2, $3}); }
;
pivot_aggregates: %empty {} | USING items { $$ = $2; };
pivot_groups: %empty {} | GROUP_BY exprs { $$ = $2; };
unpivot: ON items unpivot_names { $$ = $3; $$->on = $2; };
unpivot_names:
  %empty                                             { $$ = Shared(PivotClause()); }
| INTO NAME label NAME names {
    in.Expect(@2, "name");
    in.Expect(@4, "value values");
    $$ = Shared(PivotClause{.name_column = $3, .value_columns = $5});
  }
| INTO NAME label VALUES '(' names ')'               { in.Expect(@2, "name"); $$ = Shared(PivotClause{.name_column = $3, .value_columns = $6}); }
;
one_or_more_names: NAME { $$ = {in.Name(@1)}; } | '(' names ')' { $$ = $2; };

sample:
  sample_size                                        { $$ = $1; }
| sample_size '(' NAME ')'                           { $$ = $1; in.ExpectSampleMethod(@3); }
| sample_size '(' NAME ',' literal ')'               { $$ = $1; in.ExpectSampleMethod(@3); $$->seed = Builder::Seed($5); }
| NAME '(' sample_size ')'                           { $$ = $3; in.ExpectSampleMethod(@1); }
| '(' sample_size ')'                                { $$ = $2; }
| sample REPEATABLE '(' literal ')'                  { $$ = $1; $$->seed = Builder::Seed($4); }
;
sample_size:
  literal                                            { $$ = Shared(SampleClause{$1}); }
| literal '%'                                        { $$ = Shared(SampleClause{$1, true}); }
| literal NAME                                       { in.Expect(@2, "rows percent"); $$ = Shared(SampleClause{$1, in.Has(@2, "percent")}); }
;

// Expressions

exprs: expr { $$ = TermsOf($1); } | exprs ',' expr { $$ = With($1, $3); };
expr_list: %empty {} | exprs comma { $$ = $1; };

expr:
  operand                                            { $$ = $1; }
| expr OR expr                                       { $$ = in.Chain($1, @2, $3); }
| expr AND expr                                      { $$ = in.Chain($1, @2, $3); }
| NOT expr                                           { $$ = in.Call(@1, TermsOf($2)); }
| expr IS_TEST                                       { $$ = in.Test($1, @2); }
| expr IS_DISTINCT_FROM expr                         { $$ = in.Predicate("is not distinct from", @2, TermsOf($1, $3), true); }
| expr COMPARISON expr                               { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr COMPARISON ANY subquery                       { $$ = in.Quantified($1, @2, false, Builder::Subquery($4)); }
| expr COMPARISON ALL subquery                       { $$ = in.Quantified($1, @2, true, Builder::Subquery($4)); }
| expr COMPARISON ANY '(' expr ')'                   { $$ = in.Quantified($1, @2, false, $5); }
| expr COMPARISON ALL '(' expr ')'                   { $$ = in.Quantified($1, @2, true, $5); }
| expr BETWEEN expr BETWEEN_AND expr                 { $$ = in.Predicate("between", @2, TermsOf($1, $3, $5)); }
| expr IN_BRACKETS '(' items comma ')'               { $$ = in.Among($1, @2, $4); }
| expr IN_BRACKETS subquery                          { $$ = in.Among($1, @2, {{Builder::Subquery($3)}}); }
| expr IN expr                                       { $$ = in.InList($1, @2, $3); }
| expr LIKE expr                                     { $$ = in.Like(@2, TermsOf($1, $3)); }
| expr LIKE expr ESCAPE expr %prec LIKE              { $$ = in.Like(@2, TermsOf($1, $3, $5)); }
| expr OPERATOR expr                                 { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '+' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '-' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '*' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '/' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '%' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr '^' expr                                      { $$ = in.Operation(@2, TermsOf($1, $3)); }
| expr AT_TIME_ZONE expr                             { $$ = CallOf("timezone", in.At(@2), TermsOf($3, $1)); }
| '-' expr %prec SIGN                                { $$ = in.Negative(@1, $2); }
| '+' expr %prec SIGN                                { $$ = in.Operation(@1, TermsOf($2)); }
| expr CAST_SIGN TYPE                                { $$ = in.Cast($1, @2, @3); }
| LAMBDA NAME ':' expr %prec LAMBDA                  { $$ = CallOf("->", in.At(@1), TermsOf(in.Column(@2), $4)); }
;

operand: primary { $$ = $1; } | star { $$ = $1; };
star:
  STAR                                               { $$ = CallOf("", in.At(@1), Terms(1), Term::Kind::kStar); }
| primary '.' STAR                                   { $$ = CallOf("", in.At(@1), TermsOf($1), Term::Kind::kStar); }
| star star_change                                   { $$ = $1; $$.args.push_back($2); }
;
star_change:
  STAR_CHANGE '(' items comma ')'                    { $$ = in.Call(@1, in.Named($3)); }
| STAR_CHANGE NAME                                   { $$ = in.Call(@1, TermsOf(in.Column(@2))); }
;

literal: NUMBER { $$ = in.Literal(@1); } | STRING { $$ = in.Literal(@1); } | PARAMETER { $$ = in.Literal(@1); };
primary:
  literal                                            { $$ = $1; }
| LITERALS                                           { $$ = in.Literal(@1); }
| TRUTH                                              { $$ = {Term::Kind::kBool, in.Words(@1), in.At(@1)}; }
| NULL_VALUE                                         { $$ = {.at = in.At(@1)}; }
| NAME                                               { $$ = in.Column(@1); }
| '#' NUMBER                                         { $$ = {Term::Kind::kPlace, in.Words(@2), in.At(@1)}; }
| TYPE STRING                                        { $$ = in.Cast(in.Literal(@2), @1, @1); }
| INTERVAL literal TIME_UNIT                         { $$ = in.Interval(@1, $2, @3); }
| INTERVAL '-' literal TIME_UNIT                     { $$ = in.Interval(@1, in.Negative(@2, $3), @4); }
| INTERVAL '(' expr ')' TIME_UNIT                    { $$ = in.Interval(@1, $3, @5); }
| INTERVAL subquery TIME_UNIT                        { $$ = in.Interval(@1, Builder::Subquery($2), @3); }
| CAST '(' expr AS TYPE ')'                          { $$ = in.Cast($3, @1, @5); }
| CASE whens otherwise END                           { $$ = CallOf("case", in.At(@1), With($2, $3)); }
| CASE expr whens otherwise END                      { $$ = in.CaseOf(@1, $2, With($3, $4)); }
| '(' expr ')'                                       { $$ = $2; }
| '(' ')'                                            { $$ = CallOf(kRowFunction, in.At(@1)); }
| '(' exprs ',' expr ')'                             { $$ = CallOf(kRowFunction, in.At(@1), With($2, $4)); }
| '[' expr_list ']'                                  { $$ = CallOf(kListFunction, in.At(@1), $2); }
| ARRAY '[' expr_list ']'                            { $$ = CallOf(kListFunction, in.At(@1), $3); }
| '{' fields comma '}'                               { $$ = CallOf(kStructFunction, in.At(@1), $2); }
| MAP '{' fields comma '}'                           { $$ = CallOf(kMapFunction, in.At(@1), $3); }
| MAP '{' '}'                                        { $$ = CallOf(kMapFunction, in.At(@1)); }
| subquery                                           { $$ = Builder::Subquery($1); }
| call                                               { $$ = $1; }
| primary '.' NAME                                   { $$ = CallOf(in.Name(@3), in.At(@1), TermsOf($1), Term::Kind::kField); }
| primary '[' expr ']'                               { $$ = CallOf("[]", in.At(@1), TermsOf($1, $3)); }
| primary '[' slice_end ':' slice_end ']'            { $$ = in.Slice(@1, $1, $3, $5); }
;
slice_end: %empty { $$ = {Term::Kind::kStar}; } | expr { $$ = $1; };
fields: expr ':' expr { $$ = TermsOf($1, $3); } | fields ',' expr ':' expr { $$ = With(With($1, $3), $5); };
whens: WHEN expr THEN expr { $$ = TermsOf($2, $4); } | whens WHEN expr THEN expr { $$ = With(With($1, $3), $5); };
otherwise: %empty {} | ELSE expr { $$ = $2; };

call:
  plain_call filter                                  { $$ = $1; $$.filter = $2; }
| plain_call filter OVER over                        { $$ = $1; $$.filter = $2; $$.over = $4; $$.ignores_nulls |= in.Has(@3, "ignore"); }
;
plain_call:
  NAME '(' arguments order ')'                       { $$ = in.Call(@1, $3); $$.order = $4; }
| NAME '(' arguments order NULL_TREATMENT ')'        { $$ = in.Call(@1, $3); $$.order = $4; $$.ignores_nulls = in.Has(@5, "ignore"); }
| NAME '(' ALL argument_list order ')'               { $$ = in.Call(@1, $4); $$.order = $5; }
| NAME '(' DISTINCT argument_list order ')'          { $$ = in.Call(@1, $4); $$.order = $5; $$.distinct = true; }
| NAME subquery                                      { $$ = in.Call(@1, TermsOf(Builder::Subquery($2))); }
| NAME '(' expr FROM exprs ')'                       { $$ = in.CallWithFrom(@1, $3, $5); }
| NAME '(' expr FROM expr FOR expr ')'               { in.Expect(@1, "substring substr"); $$ = in.Call(@1, TermsOf($3, $5, $7)); }
| NAME '(' expr FOR expr FROM expr ')'               { in.Expect(@1, "substring substr"); $$ = in.Call(@1, TermsOf($3, $7, $5)); }
| NAME '(' expr FOR expr ')'                         { in.Expect(@1, "substring substr"); $$ = in.Call(@1, TermsOf($3, Term{Term::Kind::kNumber, "1"}, $5)); }
| NAME '(' FROM exprs ')'                            { in.Expect(@1, "trim"); $$ = in.Call(@1, $4); }
| NAME '(' TRIM_SIDE exprs ')'                       { $$ = in.Trim(@3, $4); }
| NAME '(' TRIM_SIDE FROM exprs ')'                  { $$ = in.Trim(@3, $5); }
| NAME '(' TRIM_SIDE expr FROM exprs ')'             { $$ = in.Trim(@3, With($6, $4)); }
| primary '.' NAME '(' arguments ')'                 { $$ = in.Method($1, @3, $5); }
| plain_call WITHIN_GROUP '(' ORDER_BY orderings ')' { $$ = Builder::WithinGroup($1, $5); }
;
arguments: %empty {} | argument_list { $$ = $1; };
argument_list: argument { $$ = TermsOf($1); } | argument_list ',' argument { $$ = With($1, $3); };
argument: expr { $$ = $1; } | NAME NAMING expr { $$ = CallOf(in.Name(@1), in.At(@1), TermsOf($3), Term::Kind::kNamed); };
filter: %empty {} | FILTER '(' expr ')' { $$ = Shared($3); } | FILTER '(' WHERE expr ')' { $$ = Shared($4); };

over: window { $$ = $1; } | NAME { $$ = Shared(WindowClause{in.Name(@1), in.At(@1)}); };
window: '(' window_partition order frame ')' { $$ = $2; $$->at = in.At(@1); $$->order = $3; $$->frame = $4; };
window_partition: window_base { $$ = $1; } | window_base PARTITION_BY exprs { $$ = $1; $$->partition = $3; };
window_base: %empty { $$ = Shared(WindowClause()); } | NAME { $$ = Shared(WindowClause{in.Name(@1)}); };
frame:
  %empty                                             {}
| FRAME_UNIT frame_bound                             { $$ = in.Frame(@1, $2, {}); }
| FRAME_UNIT BETWEEN frame_bound BETWEEN_AND frame_bound { $$ = in.Frame(@1, $3, $5); }
;
frame_bound:
  FRAME_END                                          { $$ = {in.Has(@1, "current") ? 0 : in.Has(@1, "preceding") ? -1 : 1}; }
| expr FRAME_DIRECTION                               { $$ = {in.Has(@2, "preceding") ? -1 : 1, $1}; }
;

%%

namespace muster::sql {

void Parser::report_syntax_error(const context& at) const {
  std::array<symbol_kind_type, YYNTOKENS> kinds{};
  std::vector<std::string_view> expected;
  for (int i = 0, count = at.expected_tokens(kinds.data(), YYNTOKENS); i < count; ++i)
    expected.emplace_back(symbol_name(kinds[i]));
  in.RefuseToken(at.location(), expected);
}

void Parser::error(const size_t& token, const std::string& /*message*/) { in.RefuseToken(token, {}); }

}  // namespace muster::sql
