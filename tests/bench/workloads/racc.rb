# frozen_string_literal: true

require "racc"
require "racc/grammarfileparser"

# Builds the LALR tables for a small language.
class RaccWorkload
  OPERATORS = %w[OR AND EQ LT GT PLUS MINUS TIMES OVER MOD POWER].freeze
  GRAMMAR = <<~RACC.freeze
    class Language
      prechigh
        #{OPERATORS.reverse.map { "left #{_1}" }.join("\n")}
      preclow
    rule
      body: | body statement
      statement: expression ';' | NAME '=' expression ';' | RETURN expression ';'
        | IF expression block | IF expression block ELSE block | WHILE expression block
        | DEF NAME '(' list ')' block
      block: '{' body '}'
      list: | items
      items: expression | items ',' expression
      expression: term | #{OPERATORS.map { "expression #{_1} expression" }.join(' | ')}
      term: NUMBER | STRING | NAME | NAME '(' list ')' | '(' expression ')' | '[' list ']' | term '.' NAME
    end
  RACC

  def run
    3.times do
      grammar = Racc::GrammarFileParser.new.parse(GRAMMAR).grammar
      Racc::States.new(grammar).nfa.dfa.state_transition_table
    end
  end
end
