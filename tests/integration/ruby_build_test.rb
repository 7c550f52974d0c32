# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/toy_ruby"

# The definitions in share/ruby-build, run by the real ruby-build.
class RubyBuildTest < IntegrationTest
  include ToyRuby
  parallelize_me!

  def setup
    install_kit
    FileUtils.cp_r("#{ROOT}/share", path("kit"))
  end

  def ruby_build(release, files)
    serve(files) do |url|
      env = { "RUBY_BUILD_DEFINITIONS" => path("kit/share/ruby-build"), "RUBY_SOURCE_URL" => url,
              "RUBY_BUILD_SKIP_MIRROR" => "1", "RUBY_BUILD_HTTP_CLIENT" => "curl",
              "RUBY_BUILD_BUILD_PATH" => path("work"), "TMPDIR" => dir, "no_proxy" => "*", **home }
      run_command("ruby-build", "--keep", "#{release}-yarv-prof", path("installed"), env: env)
    end
  end

  def assert_not_installed(pattern)
    files = mirror_files("3.4.9")
    trust_the_tarball("3.4.9")
    result = ruby_build("3.4.9", files)
    assert_match pattern, result.out + result.err
    refute_path_exists path("installed/bin/ruby")
  end

  RELEASES.uniq { _1[/\d+\.\d+/] }.each do |release|
    define_method("test_verifies_patches_and_installs_a_shared_Ruby_#{release.tr('.', '_')}") do
      files = mirror_files(release)
      refute_predicate ruby_build(release, files).status, :success?

      trust_the_tarball(release)
      assert_success ruby_build(release, files)
      assert_match(/\Ahook\n.*\nring\n\z/m, run_command!(path("installed/bin/ruby")))
      assert_includes read("work/ruby-#{release}/arguments").split, "--enable-shared"
      assert_equal path("installed"),
                   File.realpath(path("home/.local/state/yarv-prof/rubies/#{release}"))
    end
  end

  def test_the_definitions_are_those_of_the_list
    assert_success script("update-definitions")
    run_command!("diff", "-r", "kit/share/ruby-build", "#{ROOT}/share/ruby-build")
    assert_equal RELEASES.size, Dir.children(path("kit/share/ruby-build")).size
  end

  def test_stops_when_a_patch_does_not_apply
    write("kit/patches/3.4/0003-stale.patch", patch("gc.c", "mark", "hook"))
    assert_not_installed(/0003-stale.patch does not apply/)
  end

  def test_stops_when_the_self_check_fails
    write("kit/patches/3.4/0002-hook.patch", hook_patch("broken"))
    assert_not_installed(/^broken$/)
  end
end
