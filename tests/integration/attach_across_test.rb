# frozen_string_literal: true

require_relative "support/recorder_test_case"

# `yarv-prof attach` across users and namespaces, which only root can set up.
class AttachAcrossTest < RecorderTestCase
  OWNER = 61_001
  STRANGER = 61_002
  # Reaches its files through the current directory, which a mount over /tmp hides from it.
  PROGRAM = "announce('ready'); await('go'); work(20); announce('did'); await('done')"
  NEW_TMP = ["sh", "-ec", 'mount -t tmpfs tmpfs /tmp; exec "$@"', "sh"].freeze
  NO_TMP = ["sh", "-ec", 'mount -t tmpfs -o ro tmpfs /tmp; exec "$@"', "sh"].freeze
  CONTAINER = %w[unshare --mount --net --pid --fork --mount-proc].freeze
  SETUID = "Process::Sys.setgid(#{OWNER}); Process::Sys.setuid(#{OWNER});".freeze

  def self.as(user) = ["setpriv", "--reuid=#{user}", "--regid=#{user}", "--clear-groups"]
  def as(user) = user.zero? ? [] : self.class.as(user)

  def setup
    skip "this needs root" unless Process.euid.zero?
    FileUtils.chmod(0o755, dir)
    FileUtils.mkdir(path("shared"), mode: 0o777)
    [[TOOL, "--version"], [ruby_path, "--disable-gems", "-e", ""]].each do |command|
      usable = run_command(*CONTAINER, *NEW_TMP, *as(OWNER), *command).status.success?
      skip "this needs namespaces, and a checkout that all can read outside /tmp" unless usable
    end
  end

  def teardown = FileUtils.rm_rf("/tmp/yarv-prof-#{OWNER}")

  {
    "another user's process" => [as(OWNER)],
    "a private /tmp" => [["unshare", "--mount", *NEW_TMP, *as(OWNER)]],
    "a container" => [[*CONTAINER, *NEW_TMP, *as(OWNER)]],
    "a container that shares /tmp" => [[*CONTAINER, *as(OWNER)]],
    "a user namespace" => [[*as(OWNER), *CONTAINER, "--map-root-user", *NEW_TMP]],
    "a process after setuid" => [[], SETUID],
    "a container after setuid" => [[*CONTAINER, *NEW_TMP], SETUID, [0]]
  }.each do |name, (wrapper, first, users)|
    test_each_series("lets root and the owner alone attach to #{name}") do
      (users || [0, OWNER]).each do |user|
        # Only its user can write there, or see it from outside a mount over /tmp.
        FileUtils.mkdir(home = path("home#{user}"), mode: 0o700)
        FileUtils.chown(user, user, home)
        running(wrapper, first) { record_as(user, _1, home) }

        assert_equal [20, 20], steps_in_whole(["#{home}/copy.dat", "#{home}/out.dat"])
      end
    end
  end

  test_each_series("prints a path that leads into a private /tmp, and takes one") do
    running([*CONTAINER, *NEW_TMP, *as(OWNER)]) do |pid|
      inside = "/proc/#{pid}/root/tmp/in.dat"

      assert_match(/ to #{Regexp.escape(inside)}, \d+\.\d s so far\z/,
                   attach!(pid, "start", "--mode", "count", "-o", inside))
      advance

      assert_equal [20, 20], steps_in_whole(%w[snapshot stop].map { attach!(pid, _1) })
      assert_path_exists inside
    end
  end

  test_each_series("moves the run of several workers out of a private /tmp") do
    running(["unshare", "--mount", *NEW_TMP], <<~RUBY) do |pid|
      2.times do |i|
        fork { announce("w\#{i}"); await("go"); work(20); announce("d\#{i}"); await("done") }
      end
    RUBY
      pids = File.read("/proc/#{pid}/task/#{pid}/children").split
      2.times { await("shared/w#{_1}") }
      attach!(*pids, "start", "--mode", "calls", "-o", "out.dat")
      advance
      2.times { await("shared/d#{_1}") }

      assert_equal [path("out.dat"), path("out.dat.#{pids.last}")], attach!(*pids, "stop").split
    end

    assert_equal [40], steps_in_whole(["out.dat"])
  end

  test_each_series("tells apart two containers that have one id and one /tmp") do
    running([*CONTAINER, *as(OWNER)]) do |first|
      running([*CONTAINER, *as(OWNER)], cwd: "second") do |second|
        attach!(first, "start")

        assert_match(/\Arecording.*\nidle\z/, attach!(first, second, "status"))
      end
    end
  end

  {
    "a container with no /tmp" => [[*CONTAINER, *NO_TMP, *as(OWNER)], "", 0],
    "a private /tmp after setuid" => [["unshare", "--mount", *NEW_TMP], SETUID, OWNER]
  }.each do |name, (wrapper, first, user)|
    test_each_series("reaches #{name}") do
      running(wrapper, first) do |pid|
        assert_equal "idle\n", run_command!(*as(user), TOOL, "attach", pid, "status")
      end
    end
  end

  test_each_series("does not answer another user who gets as far as a socket") do
    running([], SETUID) do |pid|
      file = "/tmp/yarv-prof-#{OWNER}/#{pid}"
      FileUtils.chmod(0o777, [File.dirname(file), file])
      answers = [OWNER, STRANGER].product([file, abstract_socket(pid)]).map { raw_status(*_1) }

      assert_equal ["0idle", "0idle", "", ""], answers
    end
  end

  test_each_series("answers only root while a process can become root again") do
    running([], "Process::Sys.seteuid(#{OWNER});") do |pid|
      file = "/tmp/yarv-prof-#{OWNER}/#{pid}"
      eventually("the socket") { File.exist?(file) }

      assert_equal(["0idle", ""], [0, OWNER].map { raw_status(_1, file) })
    end
  end

  test_each_series("does not take for its own a user whom its namespace does not know") do
    nobody = ["unshare", "--mount", *NO_TMP, *as(OWNER), "unshare", "--user"]
    running(nobody, reachable: false) do |pid|
      assert_empty raw_status(STRANGER, abstract_socket(pid))
    end
  end

  private

  def abstract_socket(pid) = File.binread("/proc/net/unix")[/@yarv-prof-control-#{pid}-\d+/]

  def raw_status(user, address)
    run_command!(*as(user), ruby_path, "--disable-gems", "-rsocket", "-e", <<~RUBY, address)
      socket = Socket.new(:UNIX, :SEQPACKET)
      socket.connect(Socket.sockaddr_un(ARGV[0].sub("@", "\\0")))
      print((socket.write("status\\0\\0") && socket.recv(99) rescue nil))
    RUBY
  end

  def record_as(user, pid, home)
    attach = ->(*args) { run_command!(*as(user), TOOL, "attach", pid, *args).chomp }
    refusal = run_command(*as(STRANGER), TOOL, "attach", pid, "status")

    assert_one_line(/another user's/, refusal.err)
    attach.call("start", "--mode", "calls", "-o", "#{home}/out.dat")
    advance
    run_command!(*as(user), TOOL, "verify", attach.call("snapshot"))

    assert_equal ["#{home}/copy.dat", "#{home}/out.dat"],
                 [attach.call("snapshot", "-o", "#{home}/copy.dat"), attach.call("stop")]
  end

  def advance
    announce("shared/go")
    await("shared/did")
  end

  # Yields the id that the Ruby process has outside.
  def running(wrapper, first = "", cwd: "shared", reachable: true)
    FileUtils.rm_rf(path(cwd))
    FileUtils.mkdir(path(cwd), mode: 0o777)
    command = [*wrapper, ruby_path, "--disable-gems", "-e", "#{PRELUDE} #{first} #{PROGRAM}"]
    result = run_command(*command, env: { "YARV_PROF_CONTROL" => "1" }, chdir: path(cwd)) do |pid|
      await("#{cwd}/ready")
      pid = File.read("/proc/#{pid}/task/#{pid}/children").to_i if wrapper.include?("--fork")
      eventually("the socket") { listening?(pid) } if reachable
      yield pid
      %w[go done].each { announce("#{cwd}/#{_1}") }
    end

    assert_empty assert_success(result).err
  end

  def listening?(pid) = tool("attach", pid, "status").status.success?
end
