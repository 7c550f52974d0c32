# frozen_string_literal: true

require_relative "test_helper"

# A patched Ruby can stand in for any other.
class WholeRubyTest < IntegrationTest
  parallelize_me!

  test_each_series "has its extensions and bundled gems" do
    result = assert_success ruby(<<~RUBY, gems: true)
      %w[bigdecimal bundler csv fiddle minitest openssl psych racc rexml/document zlib]
        .each { require _1 }
      puts BigDecimal("0.1") * 3 == BigDecimal("0.3"), CSV.parse_line("a,b").last,
           OpenSSL::Digest.hexdigest("SHA256", "")[0, 8], Psych.load("- yaml"),
           Racc::Parser.racc_runtime_type, REXML::Document.new("<xml/>").root.name,
           Zlib.inflate(Zlib.deflate("zlib"))
    RUBY
    assert_equal %w[true b e3b0c442 yaml c xml zlib], result.out.split
  end

  def write_native_gem
    write("extconf.rb", "require 'mkmf'\ncreate_makefile('twice')\n")
    write("twice.c", <<~C)
      #include <ruby.h>
      static VALUE twice(VALUE self) { return LONG2NUM(2 * NUM2LONG(self)); }
      void Init_twice(void) { rb_define_method(rb_cInteger, "twice", twice, 0); }
    C
    write("twice.gemspec", <<~RUBY)
      Gem::Specification.new("twice", "1.0") do |gem|
        gem.summary = gem.author = "test"
        gem.files = ["twice.c"]
        gem.extensions = ["extconf.rb"]
      end
    RUBY
  end

  test_each_series "installs and profiles a gem with a native extension" do
    write_native_gem
    gem = File.join(File.dirname(File.realpath(ruby_path)), "gem")
    env = { "GEM_HOME" => path("gems"), "HOME" => dir }
    run_command!(gem, "build", "twice.gemspec", env: env)
    run_command!(gem, "install", "--local", "--no-document", "twice-1.0.gem", env: env)

    record("require 'twice'; exit 21.twice.twice == 84", gems: true, env: env, mode: :calls)
    assert_equal 2, row(tool_csv("report", "--by", "method"), "Integer#twice")["count"]
  end
end
