# frozen_string_literal: true

require "erb"
require "tempfile"

# Phases that each lean on one part of the VM.
class KernelsWorkload
  ERB.new("<% rows.each do |row| %><li id='<%= row %>'><%= row * 2 %></li><% end %>")
     .def_method(self, "list(rows)")
  private :list

  def initialize
    random = Random.new(1)
    @numbers = Array.new(1000) { random.rand(100_000) }
    @log = @numbers.map { "10.0.#{_1 % 256}.7 GET /items/#{_1}?page=2 200 #{_1 % 97}ms" }
    @file = Tempfile.new
  end

  def calls = fib(24)
  def blocks = 30.times { @numbers.map { _1 + 1 }.select(&:even?).each { _1 * 2 } }
  def c_functions = 22.times { @numbers.each { _1.abs.gcd(12).bit_length.to_f.floor } }
  def sorting = 80.times { @numbers.sort }
  def allocation = 25_000.times { [Object.new, { id: _1 }, +"text"] }
  def regexps = 5.times { @log.each { _1.match(%r{(\d+)\.7 (GET|POST) /(\w+)/(\d+).* (\d+)ms}) } }
  def templates = 14.times { list(@numbers) }

  def arithmetic
    i = sum = 0
    while i < 130_000
      sum = ((sum * 31) + i) & 0xffff
      i += 1
    end
  end

  def io
    1500.times do
      @file.to_io.pwrite(@log.first, 0)
      @file.to_io.pread(32, 0)
    end
  end

  private

  def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)
end
